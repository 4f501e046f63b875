extends SceneTree
## Prints the time and memory of a save and a load: scaling.gd -- json|binary RECORDS

const Bench := preload("res://bench/save_bench.gd")


func _initialize():
	var arguments := OS.get_cmdline_user_args()
	var saves := Bench.encrypted() if arguments[0] == "binary" else KitSaveSubsystem.new()
	var slot := "".join(arguments)
	saves.save(slot, "derives the key")
	var data := Bench.records(int(arguments[1]))
	var before := _status_mib("VmRSS")
	var times := []
	for i in 3:
		var start := Time.get_ticks_usec()
		if saves.save(slot, data).ok and saves.load(slot).ok:
			times.append((Time.get_ticks_usec() - start) / 1000.0)
	times.sort()
	print("measured ", JSON.stringify({"ms": times[1], "mib": _status_mib("VmHWM") - before}))
	quit()


func _status_mib(field: String) -> float:
	var status := FileAccess.open("/proc/self/status", FileAccess.READ)
	while status and not status.eof_reached():
		var line := status.get_line()
		if line.begins_with(field):
			return line.to_int() / 1024.0
	return 0.0

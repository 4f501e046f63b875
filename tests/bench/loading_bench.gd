extends Benchmark

const PATH := "user://level.tscn"
const FRAME_USEC := 16_667


class Door:
	extends Node

	func enter(path: String):
		var task := Scenes.load(path)
		await task.wait()


## Generates a text scene of lines, each with a gradient of its own, and doubles it until a blocking
## load takes a second. That stall is the baseline. The same file, out of the cache again, is then
## loaded by Scenes.change_to while frames are paced at 60 a second. A frame's time is all that the
## main thread spends outside of its sleep, plus any delay in waking. The last two frames, which
## instantiate the scene and add it to the tree, are reported apart.
func bench_longest_frame_while_loading():
	var stall := 0.0
	var count := 2500
	while stall < 1000.0:
		count *= 2
		_write_level(count)
		stall = _blocking_load_ms()
		if not check(not ResourceLoader.has_cached(PATH), "the level is still in the cache"):
			return

	await frames(2)
	var times := []
	var task := Scenes.change_to(PATH)
	var due := Time.get_ticks_usec()
	while task.status == KitLoadTask.LOADING:
		await frames(1)
		var now := Time.get_ticks_usec()
		times.append((now - due) / 1000.0)
		var rest := maxi(0, due + FRAME_USEC - now)
		OS.delay_usec(rest)
		due = now + rest
	check(get_tree().current_scene.get_child_count() == count)
	get_tree().unload_current_scene()

	var work := "longest frame while %d nodes load, against the stall of a blocking load" % count
	report_cost(work, times.slice(0, -2).max(), stall, 0.05)
	report_figure("instantiating that level", times[-2])
	report_figure("adding it to the tree", times[-1])


## The whole time of a threaded load, for a level of 50,000 lines against 5,000.
func bench_tenfold():
	report_tenfold("the level", load_level)


## How much the process grows over a million tasks, after 100,000 to warm up. A node that is freed
## at once awaits each. The paths of the failing half are all different.
func bench_memory_over_a_million_tasks():
	_write_level(1)
	await _churn(100_000)
	var before := process_mib()
	await _churn(1_000_000)
	report_figure("growth over a million loads", process_mib() - before, "MiB")
	check(not ResourceLoader.has_cached(PATH))


func load_level(scale: int) -> float:
	_write_level(5000 * scale)
	var start := Time.get_ticks_usec()
	var task := Scenes.load(PATH)
	while task.status == KitLoadTask.LOADING:
		await frames(1)
		OS.delay_usec(1000)
	check(task.result is PackedScene)
	return (Time.get_ticks_usec() - start) / 1000.0


func _churn(count: int):
	for batch in range(0, count, 100):
		var door := Door.new()
		add_child(door)
		for i in 50:
			door.enter(PATH)
			door.enter("user://missing_%d_%d.tscn" % [batch, i])
		door.free()
		await Scenes.load(PATH).wait()
	await frames(3)


func _blocking_load_ms() -> float:
	var start := Time.get_ticks_usec()
	var scene := load(PATH)
	var stall := (Time.get_ticks_usec() - start) / 1000.0
	check(scene is PackedScene)
	return stall


func _write_level(count: int):
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var file := FileAccess.open(PATH, FileAccess.WRITE)
	file.store_line("[gd_scene format=3]")
	for i in count:
		file.store_line('[sub_resource type="Gradient" id="%d"]' % i)
		file.store_line("offsets = PackedFloat32Array(0, %f)" % random.randf())
	file.store_line('[node name="Level" type="Node2D"]')
	for i in count:
		var numbers := range(64).map(func(_i): return "%.2f" % random.randf_range(0, 4000))
		file.store_line('[node name="Line%d" type="Line2D" parent="."]' % i)
		file.store_line("points = PackedVector2Array(%s)" % ", ".join(numbers))
		file.store_line('gradient = SubResource("%d")' % i)

extends Benchmark
## Each figure is the median of several runs on 50,000 records of five fields, files included.

const RECORDS := 50000
const PASSWORD := "correct horse"
const BASELINE_FILE := "user://baseline"


## JSON.from_native, stringify and FileAccess, and the reverse, against the default subsystem,
## which also flushes to the device and keeps a backup.
func bench_json():
	var data := records(RECORDS)
	var saves := KitSaveSubsystem.new()
	var store := func():
		var text := JSON.stringify(JSON.from_native(data))
		FileAccess.open(BASELINE_FILE, FileAccess.WRITE).store_string(text)
	var fetch := func():
		JSON.to_native(JSON.parse_string(FileAccess.get_file_as_string(BASELINE_FILE)))
	var best := await take_turns(saves.save.bind("json", data), store)
	report_faster("JSON save", best[0], best[1], 3.0)
	best = await take_turns(saves.load.bind("json"), fetch)
	report_faster("JSON load", best[0], best[1], 3.0)
	check(saves.load("json").data == data)


## open_encrypted_with_pass with store_var and get_var, which flushes nothing, against the binary
## serializer with a password, a flush and a backup. The first save derives the key and is apart.
func bench_encrypted_binary():
	var data := records(RECORDS)
	var saves := encrypted()
	var open := func(mode):
		return FileAccess.open_encrypted_with_pass(BASELINE_FILE, mode, PASSWORD)
	var store := func(): open.call(FileAccess.WRITE).store_var(data)
	var fetch := func(): open.call(FileAccess.READ).get_var()
	report_figure("first encrypted save of one value", median_ms(saves.save.bind("key", 1), 1))
	var best := await take_turns(saves.save.bind("bin", data), store)
	report_cost("encrypted save", best[0], best[1], 1.0)
	best = await take_turns(saves.load.bind("bin"), fetch)
	report_cost("encrypted load", best[0], best[1], 1.0)
	check(saves.load("bin").data == data)


## The time inside the call to save_async, against one var_to_bytes. Each save ends before the next.
func bench_main_thread_of_save_async():
	var data := records(RECORDS)
	var saves := encrypted()
	var start_saves := func():
		var times := []
		for i in 3:
			times.append(median_ms(saves.save_async.bind("async", data), 1))
			check(saves.exists("async"))
		times.sort()
		return times[1]
	var best := await best_of(5, start_saves, median_ms.bind(func(): var_to_bytes(data), 3))
	report_cost("main thread of an encrypted save_async", best[0], best[1], 0.6)


## A save and a load of 500,000 records against 50,000. The data itself is not counted as memory.
func bench_tenfold():
	for format in ["json", "binary"]:
		report_tenfold("the records, %s" % format, save_and_load, [format])


func save_and_load(scale: int, format: String) -> float:
	var saves := encrypted() if format == "binary" else KitSaveSubsystem.new()
	var slot := format + str(scale)
	saves.save(slot, "derives the key")
	var data := records(RECORDS * scale)
	start_counting_memory()
	return median_ms(func(): check(saves.save(slot, data).ok and saves.load(slot).ok), 3)


## 20 saves to slots that exist and 20 to new ones, in a folder of 20,000 slots against one of 200.
func bench_many_slots():
	var turns := [200, 20000].map(saves_among)
	var best := await best_of(5, turns[1], turns[0])
	report_cost("saves among 100 times the slots", best[0], best[1], 1.5)


func saves_among(slots: int) -> Callable:
	var saves := KitSaveSubsystem.new()
	saves.directory = "user://chunks_%d" % slots
	saves.save("first", [1, 2, 3])
	for i in slots:
		DirAccess.copy_absolute(saves.slot_path("first"), saves.slot_path("Chunk %d" % i))
	var save_some := func():
		var batch := Time.get_ticks_usec()
		for i in 20:
			check(saves.save("Chunk %d" % i, i).ok and saves.save("New %d %d" % [batch, i], i).ok)
	return median_ms.bind(save_some, 3)


## 5,000 saves that are pending at once against 500, each to a slot of its own.
func bench_pending_saves():
	report_tenfold("the pending saves", save_chunks)


func save_chunks(scale: int) -> float:
	var saves := KitSaveSubsystem.new()
	saves.directory = "user://pending_%d" % OS.get_process_id()
	var save_all := func():
		for i in 500 * scale:
			saves.save_async("chunk %d" % i, records(10))
		check(saves.list_slots().size() == 500 * scale)
	start_counting_memory()
	return median_ms(save_all, 1)


## How much the process grows over a million calls, each fifty of them on a slot with a new name.
## Freed memory goes back to the system late, so the lowest of 20 readings counts, early and last.
func bench_memory_over_a_million_uses():
	var saves := KitSaveSubsystem.new()
	saves.directory = "user://churn"
	var readings := []
	for batch in 440:
		var last: KitSaveTask
		for i in 50:
			var slot := "Slot %d %d" % [batch, i]
			saves.save_async(slot, records(1))
			for use in 16:
				saves.load_async(slot)
				check(saves.load(slot).ok and saves.slot_info(slot).ok)
			last = saves.delete_async(slot)
		await last.wait()
		readings.append(process_mib())
	var warm: float = readings.slice(20, 40).min()
	report_cost("memory after a million uses", readings.slice(-20).min(), warm, 1.05, "MiB")


## YAML has no target; it is for small files that people edit.
func bench_yaml():
	var saves := KitSaveSubsystem.new()
	saves.serializer = KitYamlSerializer.new()
	report_figure("YAML save", median_ms(saves.save.bind("yaml", records(RECORDS)), 3))
	report_figure("YAML load", median_ms(saves.load.bind("yaml"), 3))


func take_turns(ours: Callable, baseline: Callable) -> Array[float]:
	return await best_of(5, median_ms.bind(ours, 3), median_ms.bind(baseline, 3))


static func records(count: int) -> Array:
	var list := []
	for i in count:
		var position := Vector2(i * 0.37, i % 1000)
		list.append(
			{"id": i, "name": "item %d" % i, "health": i * 0.1, "alive": true, "at": position}
		)
	return list


static func encrypted() -> KitSaveSubsystem:
	var saves := KitSaveSubsystem.new()
	saves.serializer = KitBinarySerializer.new()
	var encryption := KitPasswordEncryption.new()
	encryption.password = PASSWORD
	saves.encryption = encryption
	return saves

extends "support/save_case.gd"

const MemoryStorage := preload("support/memory_storage.gd")

var cloud := MemoryStorage.new()


class Awaiting:
	extends "support/memory_storage.gd"
	signal answered

	func _list() -> Variant:
		await answered
		return []


class Lowercase:
	extends "support/memory_storage.gd"

	func _read(name: String) -> Variant:
		return super(name.to_lower())

	func _write(name: String, bytes: PackedByteArray) -> bool:
		return super(name.to_lower(), bytes)

	func _delete(name: String) -> bool:
		return super(name.to_lower())


class Meddling:
	extends "support/memory_storage.gd"
	var saves: WeakRef

	func _write(name: String, bytes: PackedByteArray) -> bool:
		saves.get_ref().load("a")
		return super(name, bytes)


class OnlyReads:
	extends KitSaveStorage

	func _read(_name: String) -> Variant:
		return null


func before_each():
	super()
	saves.storage = cloud


func test_slots_in_a_storage_have_all_that_files_have():
	saves.encryption = with_password("secret")
	check_ok(saves.save("a", 1))
	check_ok(saves.save_with_preview("a", Item.new("sword"), "summary", null))
	check_ok(saves.copy("a", "b"))
	check_ok(saves.rename("b", "存档 1"))
	check_eq(cloud.files.keys(), ["a.save", "a.save.bak1", "存档 1.save"])
	check_eq(saves.list_slots(), PackedStringArray(["a", "存档 1"]))
	check_eq([saves.slot_info("存档 1").summary, saves.slot_path("a")], ["summary", ""])
	check_loads(Item.new("sword"), "存档 1")
	check_ok(saves.keep_aside("a"))
	check_eq(saves.load_kept("a", saves.list_kept("a")[0].kept_id).data.title, "sword")
	check_ok(saves.delete("a"))
	check_eq([cloud.files.keys(), saves.exists("a")], [["存档 1.save"], false])
	check(not DirAccess.dir_exists_absolute(saves.directory))


func test_slow_storage_holds_up_no_frame_and_keeps_the_order():
	cloud.gate.lock()
	saves.save_async("a", 1)
	saves.rename_async("a", "b")
	var tasks := [saves.list_slots_async(), saves.load_async("b"), saves.slot_info_async("b")]
	await frames(3)
	check(Saves.is_busy() and cloud.files.is_empty())
	cloud.gate.unlock()
	check_eq((await tasks[0].wait()).data, PackedStringArray(["b"]))
	check_eq((await tasks[1].wait()).data, 1)
	check_eq((await tasks[2].wait()).data.slot, "b")
	check(OS.get_main_thread_id() not in cloud.threads)


func test_storage_that_is_offline_is_not_taken_for_an_empty_one():
	saves.save("a", 1)
	cloud.is_offline = true
	check_fails(saves.load("a"), ERR_FILE_CANT_READ, "_list failed")
	check_fails(saves.save("a", 2), ERR_FILE_CANT_WRITE)
	check_fails(saves.rename("a", "b"), ERR_FILE_CANT_WRITE)
	check_fails(await saves.list_slots_async().wait(), ERR_FILE_CANT_READ)
	cloud.is_offline = false
	check_loads(1)


func test_storage_that_halves_the_bytes_fails_each_call_and_loses_nothing():
	for fault in ["halves_reads", "halves_writes"]:
		for backups in 2:
			saves.backups = backups
			check_ok(saves.save("a", "80 hours"))
			cloud.set(fault, true)
			for call in [saves.save.bind("a", 0), saves.copy.bind("a", "b")]:
				check(not call.call().ok, fault)
			check(not saves.rename("a", "b").ok)
			cloud.set(fault, false)
			check_loads("80 hours")
			check_eq(saves.list_slots(), PackedStringArray(["a"]))


func test_save_that_a_game_missed_for_a_fault_outlasts_its_autosaves():
	cloud.files["a.save"] = saves.to_bytes("80 hours")
	cloud.halves_reads = true
	check_fails(saves.load("a"), ERR_FILE_CORRUPT)
	cloud.halves_reads = false
	for i in 3:
		check_ok(saves.save("a", i))
	check_eq(saves.load_kept("a", saves.list_kept("a")[0].kept_id).data, "80 hours")


func test_storage_that_cannot_work_says_why():
	saves.storage = OnlyReads.new()
	check_fails(saves.save("a", 1), ERR_INVALID_PARAMETER, "_list")
	saves.storage = Lowercase.new()
	check_fails(saves.save("Hero", 1), ERR_FILE_CANT_WRITE, "does not list")
	saves.storage = Awaiting.new()
	check_fails(saves.save("a", 1), ERR_FILE_CANT_WRITE, "_list awaits")
	saves.storage.answered.emit()
	check(not DirAccess.dir_exists_absolute(saves.directory))


func test_storage_that_uses_its_subsystem_is_refused_and_does_not_hang():
	saves.storage = Meddling.new()
	saves.storage.saves = weakref(saves)
	check_ok(saves.save("a", 1))
	check_error("called from a method of a KitSaveStorage")

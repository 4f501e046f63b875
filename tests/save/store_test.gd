extends "support/save_case.gd"

const MemoryStorage := preload("support/memory_storage.gd")


func settle():
	while Saves.is_busy():
		await frames(1)
	await frames(1)


## What another run of the game would load, with no write of a store set off by the call.
func on_disk(slot := "a"):
	return saves.from_bytes(read_slot(slot)).data


func test_random_calls_leave_what_they_leave_in_a_config_file():
	var random := RandomNumberGenerator.new()
	random.seed = 1 + int(OS.get_environment("FERROKIT_SEED"))
	var model := ConfigFile.new()
	var store := saves.open("a")
	for step in 400:
		var key := "key %d" % random.randi_range(0, 5)
		var value = [null, step, 1.0, 1, "text", Vector2(step, 1), [step]][random.randi() % 7]
		match random.randi() % 24:
			0:
				store.clear()
				model.clear()
			1:
				saves.delete("a")
				model.clear()
			2:
				saves.save_async("a", {key: step})
				model.clear()
				model.set_value("s", key, step)
			3:
				check_ok(store.flush())
			4:
				await frames(1)
			5:
				store.erase_value(key)
				model.set_value("s", key, null)
			6, 7, 8:
				var loaded := saves.load("a")
				check_exact(loaded.data if loaded.ok else {}, _contents(model))
			_:
				store.set_value(key, value)
				model.set_value("s", key, value)
		check_eq(store.get_keys(), PackedStringArray(_contents(model).keys()), "step %d" % step)
		check_eq(store.has_value(key), model.has_section_key("s", key))
		check_exact(store.get_value(key, "none"), model.get_value("s", key, "none"))
	await settle()


func test_change_is_written_soon_also_while_paused_and_with_the_store_dropped():
	check_fails(saves.open("a").load_result, ERR_FILE_NOT_FOUND)
	check_eq(saves.open("a").get_value("volume"), null)
	get_tree().paused = true
	saves.open("a").set_value(&"volume", 0.5)
	check(Saves.is_busy() and not FileAccess.file_exists(saves.slot_path("a")))
	await settle()
	check_eq(on_disk(), {"volume": 0.5})
	check_eq(saves.open("a"), saves.open("a"))


func test_many_changes_in_a_frame_make_one_write_and_no_change_makes_none():
	var store := saves.open("a")
	var heard := []
	store.value_changed.connect(heard.append)
	for i in 100:
		store.set_value("count", i >> 1)
	await settle()
	store.set_value("count", 49)
	store.erase_value("other")
	check_ok(store.flush())
	check_eq([heard.size(), on_disk()], [50, {"count": 49}])
	check(not FileAccess.file_exists(saves.slot_path("a") + ".bak1"))


func test_flush_notices_a_change_inside_a_value():
	saves.save("a", {"seen": [1], "item": Item.new("old")})
	var store := saves.open("a")
	store.get_value("seen").append(2)
	check_ok(store.flush())
	store.get_value("item").title = "new"
	check_ok(store.flush())
	check_exact(on_disk(), {"seen": [1, 2], "item": Item.new("new")})


func test_value_that_cannot_be_saved_is_refused_and_blocks_no_other():
	var store := saves.open("a")
	store.set_value("good", 1)
	store.set_value("bad", [self])
	check_error(
		'cannot be saved (save its path or its properties, or use KitPersist), at ["bad"][0]'
	)
	check_ok(store.flush())
	check_eq(on_disk(), {"good": 1})
	check_eq(saves.open("../a"), null)
	check_error("the slot's name")


func test_store_follows_its_slot_through_a_copy_and_a_rename():
	var stores := [saves.open("a"), saves.open("b")]
	stores[0].set_value("from", "a")
	check_ok(saves.rename("a", "b"))
	check_eq([stores[0].get_keys().size(), stores[1].get_value("from")], [0, "a"])
	check_eq(saves.list_slots(), PackedStringArray(["b"]))


func test_stores_of_two_subsystems_keep_each_others_changes():
	var other := KitSaveSubsystem.new()
	other.directory = saves.directory
	var stores := [saves.open("a"), other.open("a")]
	stores[0].set_value("first", 1)
	stores[1].set_value("second", 2)
	await settle()
	check_eq([on_disk().size(), stores[0].get_value("second")], [2, 2])


func test_store_is_migrated():
	saves.save("a", {"gold": 3})
	saves.version = 2
	saves.add_migration(1, func(data): return {"coins": data.gold * 100})
	check_eq(saves.open("a").get_value("coins"), 300)


func test_file_that_does_not_load_outlasts_the_stores_writes():
	saves.save("a", ["80 hours"])
	var store := saves.open("a")
	check_fails(store.load_result, ERR_INVALID_DATA, "no Dictionary")
	for i in 3:
		store.set_value("count", i)
		check_ok(store.flush())
	check_eq(saves.load_kept("a", saves.list_kept("a")[0].kept_id).data, ["80 hours"])


func test_opening_again_tries_the_corrected_password():
	saves.encryption = with_password("right")
	saves.save("a", {"volume": 1})
	saves.encryption = null
	check_fails(saves.open("a").load_result, ERR_UNAUTHORIZED)
	saves.encryption = with_password("right")
	check_eq(saves.open("a").get_value("volume"), 1)


func test_changes_made_offline_join_the_file_once_it_is_in_reach():
	var cloud := MemoryStorage.new()
	saves.storage = cloud
	saves.save("a", {"kept": 1, "erased": 2, "changed": 3})
	cloud.is_offline = true
	var store := saves.open("a")
	var failures := []
	store.write_failed.connect(func(result): failures.append(result.error))
	store.erase_value("erased")
	store.set_value("changed", 4)
	await store.write_failed
	await frames(200)
	cloud.is_offline = false
	while not store.load_result.ok:
		await frames(1)
	await settle()
	check_eq(failures, [ERR_FILE_CANT_WRITE])
	check_eq(saves.from_bytes(cloud.files["a.save"]).data, {"kept": 1, "changed": 4})


func test_write_that_fails_is_tried_again():
	var cloud := MemoryStorage.new()
	saves.storage = cloud
	var store := saves.open("a")
	cloud.halves_writes = true
	store.set_value("volume", 1)
	check_fails(await store.write_failed, ERR_FILE_CANT_WRITE)
	cloud.halves_writes = false
	while cloud.files.is_empty():
		await frames(1)
	await settle()
	check_loads({"volume": 1})


func test_pause_of_a_phone_writes_the_store():
	saves.open("a").set_value("volume", 1)
	get_tree().notification(NOTIFICATION_APPLICATION_PAUSED)
	check_eq(on_disk(), {"volume": 1})
	saves.open("a").set_value("volume", 2)
	check_eq(on_disk(), {"volume": 2})
	await settle()


func test_stores_that_the_game_has_dropped_do_not_pile_up():
	var first: WeakRef = weakref(saves.open("a"))
	for i in 100:
		saves.open("other %d" % i)
	check_eq(first.get_ref(), null)


func _contents(model: ConfigFile) -> Dictionary:
	var contents := {}
	for key in model.get_section_keys("s") if model.has_section("s") else []:
		contents[key] = model.get_value("s", key)
	return contents

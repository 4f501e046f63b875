extends "support/save_case.gd"

const Samples := preload("support/samples.gd")


func test_migrations_run_in_a_chain_from_the_saved_version():
	saves.version = 2
	saves.save("a", ["saved"])
	var before := read_slot()
	saves.version = 6
	for version in [5, 1, 2, 3, 6]:
		saves.add_migration(version, func(data): return data + [version])
	check_loads(["saved", 2, 3, 5])
	check_eq((await saves.load_async("a").wait()).data, ["saved", 2, 3, 5])
	check_eq(read_slot(), before)


func test_migration_of_a_background_load_runs_on_the_main_thread():
	saves.save("a", 0)
	saves.version += 1
	saves.add_migration(saves.version - 1, func(_data): return Thread.is_main_thread())
	check_eq((await saves.load_async("a").wait()).data, true)


func test_migration_that_takes_other_arguments_fails_the_load():
	check_ok(saves.save("a", 1))
	saves.version = 2
	saves.add_migration(1, move_child)
	check_fails(saves.load("a"), ERR_SCRIPT_FAILED, "one argument")


## Needs the editor's build: only there does a script's mistake end its function with an error.
func test_failing_migration_fails_the_load_and_leaves_the_file():
	saves.save("a", {"gold": 1})
	var before := read_slot()
	saves.version = 2
	saves.add_migration(1, func(data: Dictionary) -> Dictionary: return data.missing)
	check_fails(saves.load("a"), ERR_SCRIPT_FAILED, "migration from version 1")
	check_error("missing")
	saves.add_migration(1, func(data): data.gold = 2)
	check_fails(saves.load("a"), ERR_SCRIPT_FAILED, "returned no data")
	saves.add_migration(1, func(_data): await get_tree().process_frame)
	check_fails(saves.load("a"), ERR_SCRIPT_FAILED, "awaits")
	var freed := Node.new()
	saves.add_migration(1, freed.get_meta)
	freed.free()
	check_fails(saves.load("a"), ERR_SCRIPT_FAILED, "freed")
	check_eq(read_slot(), before)


func test_file_from_a_newer_game_is_refused_and_left_untouched():
	for serializer in serializers():
		saves.serializer = serializer
		saves.save("a", "old")
		saves.version = 2
		saves.save("a", "new")
		var before := read_slot()
		saves.version = 1
		check_fails(saves.load("a"), ERR_FILE_UNRECOGNIZED, "newer game")
		check_fails(saves.save("a", "over"), ERR_FILE_UNRECOGNIZED)
		check_eq(read_slot(), before)
		check_ok(saves.delete("a"))


func test_file_from_a_newer_format_is_refused():
	write_slot('{"ferrokit": {"format": 99, "novel": 1}, "other": []}'.to_utf8_buffer())
	check_fails(saves.load("a"), ERR_FILE_UNRECOGNIZED, "newer Ferrokit")
	check_fails(saves.save("a", 1), ERR_FILE_UNRECOGNIZED)


func test_json_from_before_ferrokit_loads_as_version_0():
	var old := {"$ref": "x", "far": [INF, -INF], "gold": 5, "odd": "\v\u0001 1e99999"}
	write_slot(JSON.stringify(old).to_utf8_buffer())
	check_loads(old)
	check_eq(saves.slot_info("a").version, 0)
	check_near(saves.slot_info("a").time, Time.get_unix_time_from_system(), 60.0)
	saves.add_migration(0, func(data): return {"coins": data.gold})
	check_loads({"coins": 5})


func test_files_of_format_1_load_for_good():
	saves.directory = checkout().path_join("tests/save/fixtures/format_1")
	check_eq(saves.list_slots().size(), 7)
	for slot in saves.list_slots():
		saves.encryption = null
		if "password" in slot:
			saves.encryption = with_password("correct horse")
		elif "negation" in slot:
			saves.encryption = KitNegationEncryption.new()
		check_loads(Samples.every_type(), slot)
		var info := saves.slot_info(slot)
		check_eq([info.summary, info.thumbnail.get_pixel(0, 0)], [{"place": "Harbor"}, Color.RED])

extends "support/save_case.gd"


func test_missing_slot_is_an_expected_failure():
	check_fails(saves.load("a"), ERR_FILE_NOT_FOUND, '"a"')
	check_fails(saves.delete("a"), ERR_FILE_NOT_FOUND)
	check_fails(saves.slot_info("a"), ERR_FILE_NOT_FOUND)
	check_eq(saves.list_slots(), PackedStringArray())
	check(not saves.exists("a"))


func test_result_prints_as_its_message():
	check_eq(str(saves.save("a", 1)), "OK")
	var missing := saves.load("b")
	check_eq(str(missing), missing.message)


func test_failed_save_warns_only_if_nobody_looks_at_its_result():
	check(not saves.save("a", self).ok)
	saves.load("a")
	var forget := func(method): saves.call(method, "a", self)
	forget.call("save")
	check_error('failed unnoticed. Cannot save "a"')
	forget.call("save_async")
	await saves.save_async("b", 1).wait()
	await frames(2)
	check_error('failed unnoticed. Cannot save "a"')


func test_slot_must_be_a_plain_file_name():
	for slot in [
		"../x", "a/b", "a\\b", "CON", "nul.txt", "com1", "", ".", "a.", "a:b", "x".repeat(200)
	]:
		check_fails(saves.save(slot, 1), ERR_INVALID_PARAMETER)
		check_fails(saves.load(slot), ERR_INVALID_PARAMETER)
		check_fails(saves.delete(slot), ERR_INVALID_PARAMETER)
		check_eq(saves.slot_path(slot), "")
	for slot in ["存档 1", "slot.1", "console", "x".repeat(180)]:
		saves.save(slot, "first")
		check_ok(saves.save(slot, slot))
		check_loads(slot, slot)
		check(slot in saves.list_slots())


func test_names_that_differ_in_case_are_slots_of_their_own_with_files_that_differ_by_more():
	var names := ["Hero", "hero", "HERO", "Straße", "STRASSE", "Éa", "éa"]
	for slot in names:
		check(not saves.exists(slot), slot)
		saves.save_async(slot, slot)
	check_eq(saves.list_slots().size(), names.size())
	var files := {}
	for slot in names:
		check_loads(slot, slot)
		check(slot in saves.list_slots() and FileAccess.file_exists(saves.slot_path(slot)), slot)
		files[saves.slot_path(slot).to_lower()] = true
	check_eq(files.size(), names.size())
	check_eq(saves.slot_path("Hero").get_file(), "Hero.save")
	check_ok(saves.delete("Hero"))
	check_loads("hero", "hero")


func test_both_encodings_of_an_accent_name_one_slot():
	saves.save("Zo\u00eb", 1)
	check_loads(1, "Zoe\u0308")
	saves.save("Zoe\u0308", 2)
	check_loads(2, "Zo\u00eb")
	check_eq(saves.list_slots().size(), 1)


func test_pasted_name_with_a_byte_order_mark_is_listed_as_it_was_given():
	var pasted := String.chr(0xFEFF) + "Ada"
	saves.save(pasted, "pasted")
	saves.save("Ada", "typed")
	check(pasted in saves.list_slots() and "Ada" in saves.list_slots())
	check_loads("pasted", pasted)
	check_loads("typed", "Ada")
	check_eq(saves.slot_path(pasted), saves.directory + "/" + pasted + ".save")


func test_slots_are_listed_in_natural_order_and_deleted_with_their_backups():
	for slot in ["slot10", "slot2", "slot2", "auto"]:
		saves.save(slot, 1)
	check_eq(saves.list_slots(), PackedStringArray(["auto", "slot2", "slot10"]))
	check_ok(saves.delete("slot2"))
	check_eq(
		DirAccess.get_files_at(saves.directory), PackedStringArray(["auto.save", "slot10.save"])
	)


func test_subsystems_work_side_by_side():
	var settings := KitSaveSubsystem.new()
	settings.directory = saves.directory
	settings.extension = ".json"
	saves.encryption = with_password("secret")
	saves.save("a", "progress")
	settings.save("a", "volume")
	settings.save("b", "keys")
	check_loads("progress")
	check_eq(settings.load("a").data, "volume")
	check_eq(saves.list_slots(), PackedStringArray(["a"]))
	check_eq(settings.slot_path("a"), saves.directory + "/a.json")


func test_preview_comes_back_in_every_format():
	var picture := Image.create(1280, 720, false, Image.FORMAT_RGB8)
	picture.fill(Color.BLUE)
	for encryption in [null, with_password("secret")]:
		for serializer in serializers():
			saves.encryption = encryption
			saves.serializer = serializer
			check_ok(saves.save_with_preview("a", [1], {"at": Vector2.ONE}, picture))
			var info := saves.slot_info("a")
			check_ok(info)
			check_eq([info.slot, info.summary, info.version], ["a", {"at": Vector2.ONE}, 1])
			check_eq(info.size, read_slot().size())
			check_near(info.time, Time.get_unix_time_from_system(), 60.0)
			check_eq(info.thumbnail.get_size(), Vector2i(320, 180))
			check_eq(info.thumbnail.get_pixel(9, 9), Color.BLUE)
			check_eq(info.thumbnail_texture().get_width(), 320)
	check_eq(picture.get_width(), 1280)


func test_slot_info_builds_none_of_the_data():
	saves.save("a", Item.new())
	var built := Item.built
	var info := saves.slot_info("a")
	check(info.ok and info.summary == null and info.thumbnail_texture() == null)
	check_eq(Item.built, built)


func test_cut_off_or_empty_file_gives_the_backup_which_the_next_save_keeps():
	for serializer in serializers():
		for kept in [0.0, 0.5, 0.9]:
			saves.serializer = serializer
			saves.save("a", "good")
			saves.save("a", range(40))
			write_slot(read_slot().slice(0, int(read_slot().size() * kept)))
			var loaded := saves.load("a")
			check_eq([loaded.ok, loaded.recovered, loaded.data], [true, true, "good"])
			check("A backup was loaded" in loaded.message and saves.slot_info("a").recovered)
			saves.save("a", "next")
			check(not saves.load("a").recovered)
			write_slot(PackedByteArray())
			check_loads("good")


func test_damage_without_a_backup_is_corrupt():
	saves.backups = 0
	saves.compressed = true
	saves.save("a", 1)
	saves.save("a", 2)
	write_slot(read_slot().slice(0, -1))
	check_fails(saves.load("a"), ERR_FILE_CORRUPT, "checksum")


func test_old_password_is_refused_without_a_fall_back():
	var old := with_password("old")
	saves.encryption = old
	saves.save("a", "secret plan")
	check(not "secret plan".to_utf8_buffer().hex_encode() in read_slot().hex_encode())
	var data = saves.load("a").data
	saves.encryption = with_password("new")
	saves.save("a", data)
	check_loads("secret plan")
	saves.encryption = old
	check_fails(saves.load("a"), ERR_UNAUTHORIZED, "password")
	check_fails(saves.slot_info("a"), ERR_UNAUTHORIZED)
	old.password = "new"
	check_loads("secret plan")


func test_file_and_settings_must_agree_on_encryption():
	saves.save("a", 1)
	saves.encryption = KitNegationEncryption.new()
	check_fails(saves.load("a"), ERR_UNAUTHORIZED, "not encrypted")
	saves.save("a", 2)
	check_loads(2)
	saves.encryption = with_password("secret")
	check_fails(saves.load("a"), ERR_UNAUTHORIZED)
	saves.encryption = null
	check_fails(saves.load("a"), ERR_UNAUTHORIZED, "no encryption is set")


func test_compression_shrinks_the_file():
	var data := "abc".repeat(10000)
	saves.compressed = true
	check_round_trip(data)
	check(read_slot().size() < 1000)


func test_notepad_edits_load():
	saves.save("a", {"name": "Zoë 🎮", "n": [1, {"x": 2.0}]})
	var text := read_slot().get_string_from_utf8().replace("\n", "\r\n")
	var utf8 := PackedByteArray([0xEF, 0xBB, 0xBF]) + text.to_utf8_buffer()
	for bytes in [utf8, PackedByteArray([0xFF, 0xFE]) + text.to_utf16_buffer()]:
		write_slot(bytes)
		check_loads({"name": "Zoë 🎮", "n": [1, {"x": 2.0}]})


func test_syntax_error_names_line_and_column_and_the_file_is_kept_aside():
	write_json('{"é": 1 "b": 2}')
	var mistyped := read_slot()
	check_fails(saves.load("a"), ERR_FILE_CORRUPT, "line 2, column 17")
	saves.save("a", 1)
	check_eq(FileAccess.get_file_as_bytes(saves.slot_path("a") + ".damaged"), mistyped)


func test_unusable_settings_fail_the_call():
	saves.encryption = with_password("")
	check_fails(saves.save("a", 1), ERR_INVALID_PARAMETER, "password is empty")
	saves.encryption = KitSaveEncryption.new()
	check_fails(saves.save("a", 1), ERR_INVALID_PARAMETER, "_encrypt")
	saves.encryption = null
	saves.extension = "a/b"
	check_fails(saves.save("a", 1), ERR_INVALID_PARAMETER, "extension")
	saves.directory = ""
	check_fails(saves.save("a", 1), ERR_INVALID_PARAMETER, "directory")


func test_setting_out_of_range_is_refused():
	saves.backups = 17
	saves.version = -1
	saves.thumbnail_size = 1 << 40
	check_errors(["backups cannot be 17", "version cannot be -1", "thumbnail_size"])
	check_eq([saves.backups, saves.version, saves.thumbnail_size], [1, 1, 320])


func test_folder_that_cannot_be_made_fails_the_save():
	saves.save("a", 1)
	saves.directory = saves.slot_path("a")
	check_fails(saves.save("b", 1), ERR_FILE_CANT_WRITE, "cannot create")


func test_other_threads_are_refused():
	var thread := Thread.new()
	thread.start(func(): return saves.save("a", 1))
	check_eq(thread.wait_to_finish(), null)
	check_error("KitSaveSubsystem.save: called from another thread")

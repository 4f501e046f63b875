extends "support/save_case.gd"
## Files that Godot's own classes write here and now, which are also what the results are held to.

const TRAP := "res://save/support/trap.gd"

var path: String


func before_each():
	super()
	DirAccess.make_dir_recursive_absolute(saves.directory)
	path = saves.slot_path("a")


func test_config_file_loads_as_version_0_and_is_kept_by_the_next_save():
	var config := ConfigFile.new()
	config.set_value("", "first", 1)
	config.set_value("player [1]", "full name = é", 'Ada "the\nbold" \\ 剑')
	config.set_value("player [1]", "gold", 5)
	config.save(path)
	var original := read_slot()
	check_fails(saves.load("a"), ERR_FILE_CORRUPT)
	saves.add_importer(KitImport.config_file)
	var expected := {
		"": {"first": 1}, "player [1]": {"full name = é": 'Ada "the\nbold" \\ 剑', "gold": 5}
	}
	check_loads(expected)
	check_eq(
		[saves.slot_info("a").ok, saves.slot_info("a").version, read_slot()], [true, 0, original]
	)
	saves.add_migration(0, func(data): return {"coins": data["player [1]"].gold})
	check_eq((await saves.load_async("a").wait()).data, {"coins": 5})
	for i in 3:
		check_ok(saves.save("a", i))
	check_loads(2)
	var kept := saves.list_kept("a")
	check_eq([kept.size(), kept[0].kept_reason], [1, KitSlotInfo.KEPT_OLDER_VERSION])
	check_eq(saves.load_kept("a", kept[0].kept_id).data, {"coins": 5})


func test_random_values_are_read_as_godot_reads_them():
	var random := RandomNumberGenerator.new()
	random.seed = 3
	for i in 150:
		var value := [_random_value(random, 3)]
		check_exact(KitImport.store_var(var_to_bytes(value)).data, value)
		var config := ConfigFile.new()
		config.set_value("s", "k", value)
		config.save(path)
		config.load(path)
		var imported := KitImport.config_file(read_slot())
		if check_ok(imported):
			check_exact(imported.data.s.k, config.get_value("s", "k"))


func test_stored_values_load_from_every_kind_of_file():
	var data := {"at": Vector2(1, 2), "text": "x".repeat(4096 * 3 - 56)}
	saves.add_importer(KitImport.store_var.bind("old password"))
	var openers := [
		func(): return FileAccess.open(path, FileAccess.WRITE),
		func(): return FileAccess.open_encrypted_with_pass(path, FileAccess.WRITE, "old password"),
	]
	for mode in 4:
		openers.append(func(): return FileAccess.open_compressed(path, FileAccess.WRITE, mode))
	for open in openers:
		for value in [data, 0, []]:
			open.call().store_var(value)
			check_loads(value)
		var file: FileAccess = open.call()
		file.store_var(1)
		file.store_var(data)
		file.close()
		check_loads([1, data])
	FileAccess.open(path, FileAccess.WRITE).store_var(7)
	check_eq(KitImport.store_var_list(read_slot()).data, [7])


func test_json_loads_by_lines_and_from_an_encrypted_file():
	var file := FileAccess.open(path, FileAccess.WRITE)
	file.store_line(JSON.stringify({"name": "a\v", "far": INF}))
	file.close()
	saves.add_importer(KitImport.json_lines)
	check_loads([{"far": INF, "name": "a\v"}])
	write_slot(JSON.stringify({"gold": 5}, "\t").to_utf8_buffer())
	check_loads({"gold": 5})
	write_slot('{"a": 1}\r\n\r\n{"a": 2,}\r\n'.to_utf8_buffer())
	check_fails(saves.load("a"), ERR_FILE_CORRUPT, "line 3, column 9")

	FileAccess.open_encrypted_with_pass(path, FileAccess.WRITE, "é").store_string("[1,\n2]")
	saves.add_importer(KitImport.json.bind("wrong"))
	check_fails(saves.load("a"), ERR_UNAUTHORIZED, "another password")
	saves.add_importer(KitImport.json.bind("é"))
	check_loads([1, 2])


func test_importer_of_the_games_own_format():
	var key := "k".repeat(32).to_ascii_buffer()
	FileAccess.open_encrypted(path, FileAccess.WRITE, key).store_32(1234)
	saves.add_importer(func(_bytes): return null)
	check_fails(saves.load("a"), ERR_FILE_CORRUPT, "no importer takes the file")
	var importer := func(bytes: PackedByteArray):
		var contents := KitImport.contents_with_key(bytes, key)
		return {"score": contents.data.decode_u32(0)} if contents.ok else null
	saves.add_importer(importer)
	check_loads({"score": 1234})


func test_objects_load_as_far_as_a_save_could_hold_them():
	var key := InputEventKey.new()
	key.physical_keycode = KEY_W
	key.command_or_control_autoremap = true
	var image := Image.create_empty(2, 2, false, Image.FORMAT_RGB8)
	var items: Array[Item] = [Item.new("axe")]
	var data := [key, image, items]
	saves.add_importer(KitImport.store_var)
	saves.add_importer(KitImport.config_file)
	FileAccess.open(path, FileAccess.WRITE).store_var(data, true)
	check_eq(var_to_str(saves.load("a").data), var_to_str(data))
	data.append(load("res://save/support/curve.tres"))
	var config := ConfigFile.new()
	config.set_value("s", "k", data)
	config.save(path)
	check_eq(var_to_str(saves.load("a").data.s.k), var_to_str(data))
	check_eq(var_to_str(KitImport.config_file(read_slot()).data.s.k), var_to_str(data))


func test_no_file_gets_its_code_run():
	saves.add_importer(KitImport.config_file)
	saves.add_importer(KitImport.store_var)
	var code := "static func _static_init(): Engine.set_meta(&'trap_sprung', true)"
	for value in [
		'Resource("%s")' % TRAP,
		'Object(RefCounted,"script":Resource("%s"))' % TRAP,
		'Object(RefCounted,"script":Object(GDScript,"script/source":"%s"))' % code,
		'Object(GDScript,"script/source":"%s")' % code,
		'Object(HTTPRequest,"timeout":1.0)',
		'Resource("user://other.tres")',
	]:
		write_slot(("k=" + value).to_utf8_buffer())
		check_fails(saves.load("a"), ERR_INVALID_DATA)
	write_slot(('k=Array[Resource("%s")]([])' % TRAP).to_utf8_buffer())
	check_loads({"": {"k": []}})
	var names := ["/item.gd", "/trap.gd"].map(func(it): return it.to_ascii_buffer().hex_encode())
	var stored := var_to_bytes_with_objects(Item.new()).hex_encode()
	write_slot(stored.replace(names[0], names[1]).hex_decode())
	check_fails(saves.load("a"), ERR_INVALID_DATA, "trap.gd is not registered")
	check(not Engine.has_meta("trap_sprung"))


func test_class_that_is_gone_reaches_the_migration():
	write_slot(
		'[s]\nk=Object(Resource,"script":Resource("res://gone.gd"),"gold":4)'.to_utf8_buffer()
	)
	saves.add_importer(func(bytes): return KitImport.config_file(bytes).data.s)
	check_fails(saves.load("a"), ERR_INVALID_DATA, "res://gone.gd is not registered")
	saves.add_migration(0, func(data): return data.k.fields)
	check_loads({"gold": 4})


func test_text_as_editors_save_it_gives_the_same_data():
	var text := '; notes\n# more notes\n[s]\n\n  k = "é\ntwo"  ; why\nlist=[True,\u00a02,]\n'
	var expected := {"s": {"k": "é\ntwo", "list": [true, 2]}}
	var windows := text.replace("\n", "\r\n")
	for bytes in [
		text.to_utf8_buffer(),
		text.strip_edges().replace("\n", "\r").to_utf8_buffer(),
		PackedByteArray([0xef, 0xbb, 0xbf]) + windows.to_utf8_buffer(),
		PackedByteArray([0xff, 0xfe]) + windows.to_utf16_buffer(),
	]:
		check_exact(KitImport.config_file(bytes).data, expected)
	for mistake in [
		["[s]\nname=Ada", "line 2, column 6: expected a value"],
		["[s]\nvolume=0,5\n", "line 2, column 9"],
		['[s]\nname="Ada\nk=1', "line 2, column 6: this string has no closing quote"],
		["[s\nk=1", "line 1, column 3"],
		["k=Vector2(1)", "wrong count"],
	]:
		check_fails(
			KitImport.config_file(mistake[0].to_utf8_buffer()), ERR_FILE_CORRUPT, mistake[1]
		)


func test_damaged_save_falls_back_and_never_takes_the_place_of_the_old_file():
	FileAccess.open(path, FileAccess.WRITE).store_var("80 hours")
	saves.add_importer(KitImport.store_var)
	saves.save("a", "new")
	write_slot("junk".to_utf8_buffer())
	check_eq([saves.load("a").data, saves.load("a").recovered], ["80 hours", true])
	saves.backups = 0
	for i in 2:
		saves.save("a", "newer")
		write_slot(("junk %d" % i).to_utf8_buffer())
	var kept := saves.list_kept("a").map(func(it): return saves.load_kept("a", it.kept_id).data)
	check("80 hours" in kept, str(kept))


func test_old_file_that_is_copied_over_a_newer_save_is_imported():
	saves.add_importer(KitImport.store_var)
	saves.save("a", 1)
	saves.save("a", 2)
	FileAccess.open(path, FileAccess.WRITE).store_var("old")
	check_eq([saves.load("a").data, saves.load("a").recovered], ["old", false])


func test_first_encrypted_save_leaves_the_old_file_kept_and_unreadable():
	write_slot('[s]\nk="secret"'.to_utf8_buffer())
	saves.encryption = with_password("new")
	saves.add_importer(KitImport.config_file)
	check_loads({"s": {"k": "secret"}})
	check_ok(saves.save("a", 1))
	check_eq(saves.load_kept("a", saves.list_kept("a")[0].kept_id).data, {"s": {"k": "secret"}})
	for folder in [saves.directory, path + ".kept"]:
		for file in DirAccess.get_files_at(folder):
			var bytes := FileAccess.get_file_as_bytes(folder.path_join(file))
			check("secret".to_utf8_buffer().hex_encode() not in bytes.hex_encode(), file)
	write_slot('{"gold": 99}'.to_utf8_buffer())
	check_fails(saves.load("a"), ERR_FILE_CORRUPT)


func test_game_killed_while_importing_loses_no_old_save():
	var old := func(i: int): return ("%04d" % i).repeat(20000)
	for i in 60:
		FileAccess.open(saves.slot_path(str(i)), FileAccess.WRITE).store_var(old.call(i))
	saves.add_importer(KitImport.store_var)
	var arguments := ["--script", "res://save/support/importing_game.gd", "--", saves.directory]
	for kill in 3:
		var game := OS.execute_with_pipe(OS.get_executable_path(), godot_arguments(arguments))
		while not game.stdio.get_line().begins_with("imported") and OS.is_process_running(game.pid):
			pass
		OS.delay_usec(kill * 1700)
		OS.kill(game.pid)
	check_eq(saves.slot_info("0").version, 1)
	for i in 60:
		var slot := str(i)
		check(saves.load(slot).data == old.call(i), slot)
		if saves.slot_info(slot).version > 0:
			check(saves.load_kept(slot, saves.list_kept(slot)[0].kept_id).data == old.call(i), slot)


func _random_value(random: RandomNumberGenerator, depth: int):
	var numbers := PackedFloat32Array(
		range(16).map(func(_i): return random.randi_range(-99, 99) / 8.0)
	)
	var kind := random.randi_range(0, TYPE_MAX + 8)
	if kind in [TYPE_RID, TYPE_OBJECT, TYPE_CALLABLE, TYPE_SIGNAL]:
		return [INF, 1 << 40, -0.375, 'a\\b\t"é剑\n😀'][kind - TYPE_RID]
	if kind >= TYPE_MAX or kind in [TYPE_ARRAY, TYPE_DICTIONARY]:
		var items := range(random.randi() % 4 if depth > 0 else 0)
		items = items.map(func(_i): return _random_value(random, depth - 1))
		var entries := {}
		for i in items.size():
			entries[["k", &"n", 3][i]] = items[i]
		var typed: Dictionary[StringName, Vector2i] = {&"a": Vector2i(1, -2)}
		return [items, entries, Array([1, 2], TYPE_INT, &"", null), typed][kind % 4]
	if kind == TYPE_NODE_PATH:
		return [^"/root/A:b:c", ^"../B", ^":x", ^""][random.randi() % 4]
	if kind >= TYPE_PACKED_BYTE_ARRAY:
		var sample = Array(type_convert([0], kind))[0] if kind < TYPE_PACKED_VECTOR2_ARRAY else null
		var element: int = (
			typeof(sample) if sample != null else [5, 9, 20, 12][kind - TYPE_PACKED_VECTOR2_ARRAY]
		)
		return type_convert(
			range(random.randi() % 4).map(func(_i): return _scalar(element, numbers)), kind
		)
	return _scalar(kind, numbers)


## A value whose bytes are these numbers, which Godot prints exactly.
func _scalar(kind: int, numbers: PackedFloat32Array):
	if kind in [TYPE_NIL, TYPE_BOOL, TYPE_INT, TYPE_FLOAT, TYPE_STRING, TYPE_STRING_NAME]:
		return (
			type_convert(str(numbers[0]) if kind >= TYPE_STRING else numbers[0], kind)
			if kind
			else null
		)
	return bytes_to_var(PackedByteArray([kind, 0, 0, 0]) + numbers.to_byte_array())

extends "support/save_case.gd"
## The files that a slot keeps aside, and changes of encryption.


## Its key is no exported variable, and can be changed in place.
class Xor:
	extends KitSaveEncryption
	var key: int
	var during := func(): pass

	func _init(first_key := 1):
		key = first_key

	func _encrypt(bytes: PackedByteArray) -> PackedByteArray:
		for i in bytes.size():
			bytes[i] ^= key
		return bytes

	func _decrypt(bytes: PackedByteArray) -> PackedByteArray:
		during.call()
		return _encrypt(bytes)


func test_file_that_a_patch_cannot_load_outlasts_the_autosaves():
	for in_background in [false, true]:
		before_each()
		saves.save_with_preview("a", Item.new("80 hours"), "Harbor", null)
		var patched := _restarted()
		for attempt in 2:
			var task := patched.load_async("a") if in_background else null
			check(not (await task.wait() if task else patched.load("a")).ok)
		for i in 3:
			check_ok(patched.save("a", i))
		var kept := saves.list_kept("a")
		check_eq(_reasons(), [KitSlotInfo.KEPT_UNLOADED])
		check_eq([kept[0].ok, kept[0].slot, kept[0].summary], [true, "a", "Harbor"])
		check_eq(saves.load_kept("a", kept[0].kept_id).data.title, "80 hours")
		check(not patched.load_kept("a", kept[0].kept_id).ok)
		check_loads(2)


func test_file_is_kept_though_saves_were_queued_behind_its_failing_load():
	saves.save("a", Item.new("80 hours"))
	var patched := _restarted()
	var task := patched.load_async("a")
	for i in 3:
		patched.save("a", i)
	check(not (await task.wait()).ok)
	check_eq(_kept_data()[0].title, "80 hours")


func test_mended_migration_reads_the_last_file_of_the_older_version():
	saves.save("a", {"gold": 1})
	saves.save("a", {"gold": 5})
	saves.version = 2
	saves.add_migration(1, func(_data): return {"coins": 0})
	for i in 3:
		saves.save("a", saves.load("a").data)
	saves.add_migration(1, func(data): return {"coins": data.gold * 100})
	check_eq([_reasons(), saves.list_kept("a")[0].version], [[KitSlotInfo.KEPT_OLDER_VERSION], 1])
	check_eq(_kept_data(), [{"coins": 500}])


func test_ordinary_saves_and_loads_keep_nothing():
	for i in 3:
		saves.save("a", i)
		saves.load("a")
	saves.load("missing")
	check_eq(saves.list_kept("a") + saves.list_kept("missing") + saves.list_kept("../x"), [])
	var info := saves.slot_info("a")
	check_eq([info.kept_id, info.kept_reason], [-1, KitSlotInfo.KEPT_NONE])
	check_eq(DirAccess.get_directories_at(saves.directory).size(), 0)


func test_game_keeps_and_deletes_files_through_the_autoload():
	Saves.default_subsystem = saves
	check_fails(Saves.keep_aside("a"), ERR_FILE_NOT_FOUND, "Cannot keep")
	for data in ["first", "second"]:
		Saves.save("a", data)
		check_ok(Saves.keep_aside("a"))
	check_eq(_kept_data(), ["second", "first"])
	var id := Saves.list_kept("a")[1].kept_id
	check_eq(Saves.load_kept("a", id).data, "first")
	check_fails(Saves.load_kept("a", id, [7]), ERR_INVALID_PARAMETER, "other encryptions")
	check_ok(Saves.delete_kept("a", id))
	check_fails(Saves.load_kept("a", id), ERR_FILE_NOT_FOUND)
	check_fails(Saves.delete_kept("a", -1), ERR_FILE_NOT_FOUND)
	check_eq(_kept_data(), ["second"])
	check_ok(Saves.delete("a"))
	check_eq(_all_files(), [])
	Saves.default_subsystem = null


func test_damaged_file_is_listed_with_its_fault():
	write_json("{1")
	saves.save("a", 1)
	var kept := saves.list_kept("a")[0]
	check_fails(kept, ERR_FILE_CORRUPT, "line 2")
	check(kept.kept_reason == KitSlotInfo.KEPT_DAMAGED and kept.size > 0 and kept.time > 0)


func test_change_of_encryption_leaves_nothing_readable_the_old_way():
	var makers := [
		func(): return null,
		with_password.bind("old"),
		with_password.bind("new"),
		func(): return Xor.new(1),
		func(): return Xor.new(2),
		func(): return KitNegationEncryption.new(),
	]
	for pair in [[0, 1], [1, 2], [1, 0], [0, 3], [3, 4], [3, 1], [1, 3], [5, 1]]:
		before_each()
		var old = makers[pair[0]].call()
		_save_history(old)
		saves = _restarted(makers[pair[1]].call())
		check_fails(saves.load("a"), ERR_UNAUTHORIZED)
		check_ok(_restarted(old).load("a"))
		saves.save_async("a", "secret new")
		saves.save_async("a", "secret newer")
		check_eq(_kept_data(), ["secret unloaded", "secret version 1"], str(pair))
		check_eq(_files_that_open_with(old), [], str(pair))
		write_slot(PackedByteArray())
		check_loads("secret new")


func test_password_that_is_changed_in_place_leaves_nothing_readable_the_old_way():
	_save_history(with_password("old"))
	saves.encryption.password = "new"
	check_ok(saves.save("a", "secret new"))
	check_eq(_kept_data(), ["secret unloaded", "secret version 1"])
	check_eq(_files_that_open_with(with_password("old")), [])


func test_kept_files_need_both_keys_after_a_script_changed_its_key_in_place():
	_save_history(Xor.new(1))
	saves.encryption.key = 2
	check_ok(saves.save("a", "secret new"))
	check_eq(_files_that_open_with(Xor.new(1)), [])
	check_eq(_kept_data(), [null, null])
	check_eq(_kept_data([Xor.new(1)]), ["secret unloaded", "secret version 1"])


func test_save_that_a_wrong_password_could_not_load_stays_as_it_is():
	for pair in [[with_password("right"), with_password("typo")], [Xor.new(1), Xor.new(2)]]:
		for is_restarted in [false, true]:
			before_each()
			saves.encryption = pair[0]
			saves.save("a", "80 hours")
			var precious := read_slot()
			if is_restarted:
				saves = _restarted(pair[1])
			else:
				saves.encryption = pair[1]
				check_fails(saves.load("a"), ERR_UNAUTHORIZED)
			for i in 3:
				check_ok(saves.save("a", i))
			check(precious in _all_files().map(FileAccess.get_file_as_bytes))
			var kept := saves.list_kept("a")[0]
			check_fails(kept, ERR_UNAUTHORIZED)
			check_eq([_reasons(), kept.size], [[KitSlotInfo.KEPT_LOCKED], precious.size()])
			check_eq(_kept_data([pair[0]]), ["80 hours"])


func test_save_whose_preview_a_wrong_password_could_not_open_is_kept():
	saves.encryption = with_password("right")
	saves.save("a", "80 hours")
	saves.encryption = with_password("typo")
	check_fails(saves.slot_info("a"), ERR_UNAUTHORIZED)
	check_eq(saves.list_kept("a"), [])
	saves.save("a", "anew")
	check_eq(_kept_data([with_password("right")]), ["80 hours"])


func test_mistyped_password_that_is_corrected_leaves_no_trace():
	saves.encryption = with_password("right")
	saves.save("a", 1)
	check_fails(_restarted(with_password("typo")).load("a"), ERR_UNAUTHORIZED)
	check_loads(1)
	check_eq(_all_files(), [saves.slot_path("a")])


func test_plain_save_that_a_patch_with_encryption_refused_is_kept_encrypted():
	saves.save("a", "secret 80 hours")
	saves = _restarted(with_password("new"))
	check_fails(saves.load("a"), ERR_UNAUTHORIZED)
	for i in 3:
		saves.save("a", i)
	check_eq([_files_that_open_with(null), _kept_data()], [[], ["secret 80 hours"]])


func test_cipher_may_save_in_its_folder_while_its_key_is_tried():
	var cipher := Xor.new(1)
	_save_history(cipher)
	var other := _restarted()
	cipher.during = func(): other.save("b", 1)
	saves.encryption = Xor.new(2)
	check_ok(saves.save("a", "secret new"))
	check(saves.exists("b"))


func test_manuals_recipe_recovers_the_progress():
	Saves.default_subsystem = saves
	saves.save("a", Item.new("80 hours"))
	var patched := _restarted()
	patched.load("a")
	patched.save("a", "anew")
	check(_recipe("saves", "recover").recover("a"))
	check_eq([saves.load("a").data.title, saves.list_kept("a")], ["80 hours", []])
	Saves.default_subsystem = null


func test_manuals_recipe_changes_the_password_and_may_run_again():
	_save_history(with_password("old"))
	saves = _restarted(with_password("new"))
	for run in 2:
		_recipe("save-encryption", "reencrypt").reencrypt(saves, with_password("old"))
		check_eq(_files_that_open_with(with_password("old")), [])
		check_eq(_kept_data(), ["secret unloaded", "secret version 1"])
	check_loads("secret 2")


## An object with the function of this name from the manual.
func _recipe(page_name: String, function: String) -> Object:
	var page := FileAccess.get_file_as_string(checkout().path_join("docs/%s.md" % page_name))
	var script := GDScript.new()
	var start := "func %s(" % function
	script.source_code = start + page.get_slice(start, 1).get_slice("```", 0)
	script.reload()
	return script.new()


## A subsystem for the same folder that knows no classes.
func _restarted(encryption: Resource = null) -> KitSaveSubsystem:
	var restarted := KitSaveSubsystem.new()
	restarted.directory = saves.directory
	restarted.version = saves.version
	restarted.encryption = encryption
	return restarted


func _save_history(encryption: Resource):
	saves.encryption = encryption
	saves.backups = 3
	saves.save("a", "secret version 1")
	saves.version = 2
	saves.save("a", "secret unloaded")
	saves.keep_aside("a")
	for i in 3:
		saves.save("a", "secret %d" % i)


func _reasons() -> Array:
	return saves.list_kept("a").map(func(kept): return kept.kept_reason)


func _kept_data(others := []) -> Array:
	var data := []
	for kept in saves.list_kept("a"):
		data.append(saves.load_kept("a", kept.kept_id, others).data)
	return data


func _all_files(folder := saves.directory) -> Array:
	var files := Array(DirAccess.get_files_at(folder)).map(func(it): return folder.path_join(it))
	for inner in DirAccess.get_directories_at(folder):
		files += _all_files(folder.path_join(inner))
	return files.filter(func(it): return not it.ends_with(".ferrokit-lock"))


## Tries each file as the save of another folder. Without encryption, it searches the bytes too.
func _files_that_open_with(encryption: Resource) -> Array:
	var reader := _restarted(encryption)
	reader.directory = saves.directory + "_reader"
	DirAccess.make_dir_recursive_absolute(reader.directory)
	var found := []
	for file in _all_files():
		DirAccess.copy_absolute(file, reader.slot_path("a"))
		var bytes := FileAccess.get_file_as_bytes(file).hex_encode()
		var shows := encryption == null and "secret".to_utf8_buffer().hex_encode() in bytes
		if shows or reader.slot_info("a").error != ERR_UNAUTHORIZED:
			found.append(file)
	return found

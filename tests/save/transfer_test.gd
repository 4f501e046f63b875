extends "support/save_case.gd"


class Reversal:
	extends KitSaveEncryption

	func _encrypt(bytes: PackedByteArray) -> PackedByteArray:
		bytes.reverse()
		return bytes

	func _decrypt(bytes: PackedByteArray) -> PackedByteArray:
		return _encrypt(bytes)


func test_copy_has_the_bytes_and_leaves_the_targets_save_as_its_backup():
	for encryption in [null, with_password("secret"), Reversal.new()]:
		saves.encryption = encryption
		saves.save("b", "earlier")
		var earlier := read_slot("b")
		saves.save_with_preview_async("a", Item.new("sword"), "summary", null)
		check_ok(saves.copy("a", "b"))
		check_eq(read_slot("b"), read_slot("a"))
		check_eq(FileAccess.get_file_as_bytes(saves.slot_path("b") + ".bak1"), earlier)
		check_ok(saves.rename("b", "c"))
		check_loads(Item.new("sword"), "c")
		check_eq(saves.list_slots(), PackedStringArray(["a", "c"]))
		check(saves.delete("a").ok and saves.delete("c").ok)


func test_copy_that_cannot_be_made_changes_nothing():
	saves.version = 2
	saves.save("newer", 2)
	saves.version = 1
	saves.save("a", 1)
	check_fails(saves.copy("none", "a"), ERR_FILE_NOT_FOUND, 'Cannot copy "none"')
	check_fails(saves.rename("a", "../b"), ERR_INVALID_PARAMETER)
	check_fails(saves.rename("a", "newer"), ERR_FILE_UNRECOGNIZED)
	for encryption in [with_password("secret"), Reversal.new()]:
		saves.encryption = encryption
		check_fails(saves.rename("a", "b"), ERR_UNAUTHORIZED)
	saves.encryption = null
	check_ok(saves.rename("a", "a"))
	check_loads(1)
	check_eq(saves.list_slots(), PackedStringArray(["a", "newer"]))


func test_random_async_calls_on_several_slots_end_as_in_a_dictionary():
	var random := RandomNumberGenerator.new()
	random.seed = 1 + int(OS.get_environment("FERROKIT_SEED"))
	var model := {}
	var answers := []
	for step in 200:
		var slot := str(random.randi() % 4)
		var to := str(random.randi() % 4)
		var call := random.randi() % 7
		match call:
			0, 1:
				saves.save_async(slot, step)
				model[slot] = step
			2, 3:
				[saves.copy_async, saves.rename_async][call - 2].call(slot, to)
				if slot in model and slot != to:
					model[to] = model[slot]
					model.erase(slot if call == 3 else "")
			4:
				model.sort()
				answers.append([saves.list_slots_async(), PackedStringArray(model.keys())])
			_:
				answers.append([saves.load_async(slot), model.get(slot)])
	for answer in answers:
		check_eq((await answer[0].wait()).data, answer[1])
	saves.list_slots()


func test_bytes_are_those_of_a_file_and_are_migrated():
	for serializer in serializers():
		saves.serializer = serializer
		saves.encryption = Reversal.new() if serializer is KitYamlSerializer else null
		var data := {"item": Item.new("sword"), "at": Vector2(1, 2)}
		write_slot(saves.to_bytes(data))
		check_loads(data)
		check_exact(saves.from_bytes(read_slot()).data, data)
	var bytes := saves.to_bytes(3)
	saves.version = 2
	saves.add_migration(1, func(gold): return gold * 100)
	check_eq(saves.from_bytes(bytes).data, 300)


func test_bytes_that_are_no_save_and_data_that_is_none_say_why():
	var bytes := saves.to_bytes(range(100))
	check_fails(saves.from_bytes(bytes.slice(0, 200)), ERR_FILE_CORRUPT)
	check_fails(saves.from_bytes([]), ERR_FILE_CORRUPT, "empty")
	saves.encryption = with_password("secret")
	check_fails(saves.from_bytes(bytes), ERR_UNAUTHORIZED)
	check_eq(saves.to_bytes(self), PackedByteArray())
	check_error("KitSaveSubsystem.to_bytes: a Node cannot be saved")


func test_async_info_equals_the_info_and_has_the_picture_of_the_call():
	for encryption in [null, Reversal.new()]:
		saves.encryption = encryption
		var shot := Image.create(1280, 720, false, Image.FORMAT_RGB8)
		shot.fill(Color.RED)
		saves.save_with_preview_async("a", 1, {"place": "cave"}, shot)
		shot.fill(Color.BLUE)
		var info: KitSlotInfo = (await saves.slot_info_async("a").wait()).data
		check_eq([info.thumbnail.get_size(), shot.get_width()], [Vector2i(320, 180), 1280])
		check_eq(info.thumbnail.get_pixel(9, 9), Color.RED)
		for property in ["ok", "slot", "time", "size", "version", "summary"]:
			check_eq(info.get(property), saves.slot_info("a").get(property), property)
		saves.delete("a")
	var missing: KitSaveResult = await saves.slot_info_async("a").wait()
	check_fails(missing, ERR_FILE_NOT_FOUND)
	check_fails(missing.data, ERR_FILE_NOT_FOUND)

extends "support/save_case.gd"


class Words:
	extends KitSaveSerializer
	var is_broken := false
	var during := func(): pass

	func _serialize(data: Variant) -> PackedByteArray:
		assert(Thread.is_main_thread())
		during.call()
		return [][0] if is_broken else var_to_str(data).to_utf8_buffer()

	func _deserialize(bytes: PackedByteArray) -> Dictionary:
		assert(Thread.is_main_thread())
		return [][0] if is_broken else str_to_var(bytes.get_string_from_utf8())


class Aes:
	extends KitSaveEncryption
	var key := "a"

	func _encrypt(bytes: PackedByteArray) -> PackedByteArray:
		bytes.resize(snappedi(bytes.size() + 8, 16))
		return _run(AESContext.MODE_ECB_ENCRYPT, bytes)

	func _decrypt(bytes: PackedByteArray) -> PackedByteArray:
		return _run(AESContext.MODE_ECB_DECRYPT, bytes)

	func _run(mode: AESContext.Mode, bytes: PackedByteArray) -> PackedByteArray:
		assert(Thread.is_main_thread())
		var aes := AESContext.new()
		aes.start(mode, key.sha256_buffer())
		return aes.update(bytes)


## Extends nothing of Ferrokit's, as a C# plug-in cannot.
class Duck:
	extends Resource
	var is_lossy := false

	func _serialize(data):
		return var_to_bytes(data)

	func _deserialize(bytes):
		return bytes_to_var(bytes)

	func _encrypt(bytes):
		bytes.reverse()
		return bytes.slice(1) if is_lossy else bytes

	func _decrypt(bytes):
		bytes.reverse()
		return bytes


class Lister:
	extends Duck

	func _encrypt(bytes):
		return Array(super(bytes))


func test_script_serializer_and_cipher_work_now_and_in_the_background():
	saves.serializer = Words.new()
	saves.encryption = Aes.new()
	saves.compressed = true
	check_ok(saves.save_with_preview("a", {"n": 1}, "summary", null))
	check_loads({"n": 1})
	check_eq(saves.slot_info("a").summary, "summary")
	saves.save_async("a", {})
	check_loads({})
	saves.save_async("a", {"n": 2})
	check_eq((await saves.load_async("a").wait()).data, {"n": 2})


func test_plug_in_file_of_format_1_loads_for_good():
	saves.directory = checkout().path_join("tests/save/fixtures/plugins_1")
	saves.serializer = Words.new()
	saves.encryption = Aes.new()
	check_loads({"n": 1}, "full")
	check_loads({}, "blank")
	check_eq(saves.slot_info("full").summary, "summary")


func test_cipher_that_gives_no_byte_array_fails_the_save():
	saves.encryption = Lister.new()
	check_fails(saves.save("a", 1), ERR_SCRIPT_FAILED, "_encrypt")


func test_any_resource_with_the_methods_is_a_plug_in():
	saves.serializer = Duck.new()
	saves.encryption = Duck.new()
	check_ok(saves.save("a", [Vector2.ONE]))
	check_loads([Vector2.ONE])


func test_wrong_key_of_a_script_cipher_is_noticed():
	var aes := Aes.new()
	saves.encryption = aes
	saves.save("a", 1)
	aes.key = "b"
	check_fails(saves.load("a"), ERR_UNAUTHORIZED)


func test_cipher_that_cannot_decrypt_never_replaces_a_save():
	var duck := Duck.new()
	saves.encryption = duck
	saves.save("a", "earlier")
	duck.is_lossy = true
	check_fails(saves.save("a", "later"), ERR_SCRIPT_FAILED, "cannot decrypt")
	check_loads("earlier")


## Needs the editor's build: only there does a script's mistake end its function with an error.
func test_failing_serializer_fails_the_call_and_leaves_the_file():
	var words := Words.new()
	saves.serializer = words
	saves.save("a", {"n": 1})
	var before := read_slot()
	words.is_broken = true
	check_fails(saves.save("a", {"n": 2}), ERR_SCRIPT_FAILED, "_serialize")
	check_fails(saves.load("a"), ERR_SCRIPT_FAILED, "_deserialize")
	check_errors(["Out of bounds", "Out of bounds"])
	check_eq(read_slot(), before)


func test_serializer_may_use_its_subsystem():
	var words := Words.new()
	words.during = func():
		saves.serializer = null
		saves.save("b", 2)
	saves.serializer = words
	check_ok(saves.save("a", {"n": 1}))
	check_loads(2, "b")
	check_fails(saves.load("a"), ERR_INVALID_PARAMETER, "not set")


func test_files_load_after_a_change_of_serializer():
	for writer in serializers():
		for reader in serializers() + [Words.new()]:
			saves.serializer = writer
			saves.save("a", [Vector2.ONE])
			saves.serializer = reader
			check_loads([Vector2.ONE])

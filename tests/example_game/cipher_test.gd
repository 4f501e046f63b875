extends "res://save/support/save_case.gd"


func test_rust_cipher_encrypts_and_notices_a_wrong_key():
	saves.encryption = _plugin("xor", ["key"])
	check_ok(await saves.save_async("a", "secret plan").wait())
	check(not "secret".to_utf8_buffer().hex_encode() in read_slot().hex_encode())
	check_loads("secret plan")
	saves.encryption = _plugin("xor", ["other"])
	check_fails(saves.load("a"), ERR_UNAUTHORIZED)


func test_rust_serializer_round_trips_and_can_refuse():
	saves.serializer = _plugin("score")
	check_ok(saves.save("a", 1234))
	check_fails(saves.save("a", "text"), ERR_INVALID_DATA, "a score is an int")
	check_eq((await saves.load_async("a").wait()).data, 1234)


## Looked up by name, since the project is imported with the addon's own library.
func _plugin(method: String, arguments := []) -> Resource:
	return ClassDB.class_call_static.callv(["ExampleSavePlugins", method] + arguments)

extends TestCase
## What the tests of saves share: a subsystem in a folder of its own, and exact comparison.

const Item := preload("item.gd")

var saves: KitSaveSubsystem


func before_each():
	saves = KitSaveSubsystem.new()
	saves.directory = "user://saves_%d_%d" % [OS.get_process_id(), Time.get_ticks_usec()]
	saves.register_class(Item, "Item")


func serializers() -> Array:
	return [KitJsonSerializer.new(), KitYamlSerializer.new(), KitBinarySerializer.new()]


func with_password(password: String) -> KitPasswordEncryption:
	var encryption := KitPasswordEncryption.new()
	encryption.password = password
	return encryption


func read_slot(slot := "a") -> PackedByteArray:
	return FileAccess.get_file_as_bytes(saves.slot_path(slot))


func write_slot(bytes: PackedByteArray, slot := "a"):
	DirAccess.make_dir_recursive_absolute(saves.directory)
	FileAccess.open(saves.slot_path(slot), FileAccess.WRITE).store_buffer(bytes)


## Writes a JSON save whose data, on the second line, is this text.
func write_json(data: String):
	var text := '{"ferrokit": {"format": 1, "version": 1},\n"data": %s}' % data
	write_slot(text.to_utf8_buffer())


func check_ok(result) -> bool:
	return check(result.ok and result.error == OK, result.message)


func check_fails(result, error: Error, text := "") -> bool:
	var matches: bool = not result.ok and result.error == error
	var got := '%s "%s"' % [error_string(result.error), result.message]
	var expected := '%s "%s"' % [error_string(error), text]
	return check(matches and (text == "" or text in result.message), expected + ", got " + got)


func check_loads(expected, slot := "a") -> bool:
	var loaded := saves.load(slot)
	return check_ok(loaded) and check_exact(loaded.data, expected)


func check_round_trip(data):
	for serializer in serializers():
		saves.serializer = serializer
		if check_ok(saves.save("a", data)):
			check_loads(data)


## Passes when types, element types, order and bits are all the same.
func check_exact(actual, expected) -> bool:
	if _fingerprint(actual) == _fingerprint(expected):
		return check(true)
	return check(false, "expected %s, got %s" % [str(expected).left(300), str(actual).left(300)])


func _fingerprint(value) -> String:
	var parts := [typeof(value)]
	if value is Array:
		parts += [value.get_typed_builtin(), value.get_typed_class_name(), value.get_typed_script()]
		for item in value:
			parts.append(_fingerprint(item))
	elif value is Dictionary:
		parts += [_fingerprint(value.keys()), _fingerprint(value.values())]
	elif value is Item:
		parts += [
			value.get_script(), _fingerprint([value.title, value.count, value.parts, value.any])
		]
	elif value is Object:
		parts.append(value.get_instance_id())
	elif value is NodePath:
		parts.append(value)
	elif value is float:
		parts.append(PackedFloat64Array([value]).to_byte_array().hex_encode())
	else:
		parts.append(var_to_bytes(value).hex_encode())
	return "(%s)" % ",".join(parts.map(func(part): return str(part)))

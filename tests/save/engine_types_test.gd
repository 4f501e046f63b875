extends "support/save_case.gd"
## Input events, images, and the classes of register_type.


class Player:
	extends Node
	var key: InputEvent
	var map: Image
	var path: Curve2D


func test_every_built_in_key_binding_matches_after_a_load():
	var bindings := {}
	for action in InputMap.get_actions():
		bindings[action] = InputMap.action_get_events(action)
	check(bindings.size() > 50)
	for serializer in serializers():
		saves.serializer = serializer
		check_ok(saves.save("a", bindings))
		check_eq(var_to_str(saves.load("a").data), var_to_str(bindings))
	var accept: InputEvent = saves.load("a").data[&"ui_accept"][0]
	check(InputMap.event_is_action(accept, &"ui_accept", true))


func test_each_class_of_input_event_keeps_its_properties():
	for type in ClassDB.get_inheriters_from_class("InputEvent"):
		if not ClassDB.can_instantiate(type):
			continue
		var event: InputEvent = ClassDB.instantiate(type)
		var values := {TYPE_INT: 1, TYPE_FLOAT: 0.5, TYPE_VECTOR2: Vector2(3, 4)}
		for property in event.get_property_list():
			if property.type in values and property.usage & PROPERTY_USAGE_STORAGE:
				event.set(property.name, values[property.type])
		check_ok(saves.save("a", [event, event]))
		var loaded: Array = saves.load("a").data
		check_eq([var_to_str(loaded[0]), loaded[0] == loaded[1]], [var_to_str(event), true])


func test_image_of_each_format_comes_back_bit_for_bit():
	for format in Image.FORMAT_MAX:
		var image := Image.create_empty(13, 6, format % 2 == 0, format)
		var pixels := image.get_data()
		for at in pixels.size():
			pixels[at] = at * 7 % 256
		image.set_data(13, 6, image.has_mipmaps(), format, pixels)
		saves.serializer = serializers()[format % 3]
		check_ok(saves.save("a", image))
		var loaded := saves.load("a")
		if check_ok(loaded):
			check_eq(loaded.data.data, image.data)
	saves.save("a", Image.new())
	check(saves.load("a").data.is_empty())


func test_image_whose_size_was_edited_is_refused_without_an_engine_error():
	saves.save("a", Image.create_empty(2, 2, false, Image.FORMAT_L8))
	var text := read_slot().get_string_from_utf8()
	for edit in [
		['"width": 2', '"width": 2000000000'], ['"width": 2', '"width": 3'], ["Lum8", "x"]
	]:
		write_slot(text.replace(edit[0], edit[1]).to_utf8_buffer())
		check_fails(saves.load("a"), ERR_INVALID_DATA, "do not match")


func test_registered_type_is_shared_and_whole_before_the_setters_that_take_it():
	var curve := _curve()
	var item := Item.new()
	item.any = curve
	var data := {"deep": [[item]], "near": curve}
	check_fails(saves.save("a", data), ERR_INVALID_DATA, "register_type")
	_register_curves()
	for serializer in serializers():
		saves.serializer = serializer
		check_ok(saves.save("a", data))
		var loaded: Dictionary = saves.load("a").data
		check_eq(
			[loaded.near, loaded.near.get_point_position(0)], [loaded.deep[0][0].any, Vector2.ONE]
		)


func test_data_of_a_type_can_hold_objects_and_other_types():
	var to_data := func(texture: ImageTexture):
		var item := Item.new("label")
		return [texture.get_meta("image"), item, item]
	var from_data := func(data: Array):
		var texture := ImageTexture.new()
		texture.set_meta("loaded", [data[0].get_size(), data[1].title, data[1] == data[2]])
		return texture
	saves.register_type("Texture2D", to_data, from_data)
	var original := ImageTexture.new()
	original.set_meta("image", Image.create_empty(2, 3, false, Image.FORMAT_L8))
	var outer := Item.new("outer")
	check_ok(saves.save("a", [outer, outer, original, original]))
	var loaded: Array = saves.load("a").data
	check_eq(loaded[3].get_meta("loaded"), [Vector2i(2, 3), "label", true])
	check_eq([loaded[1].title, loaded[2]], ["outer", loaded[3]])


func test_functions_that_fail_fail_the_call():
	saves.register_type(Curve2D, func(curve): return [curve, curve], func(_data): return null)
	check_fails(saves.save("a", _curve()), ERR_INVALID_DATA, "holds its own object")
	saves.register_type(Curve2D, func(_curve): pass, func(_data): return null)
	check_fails(saves.save("a", _curve()), ERR_SCRIPT_FAILED, "to_data of Curve2D")
	saves.register_type(Curve2D, func(_curve): return [], func(_data): return Curve.new())
	check_ok(saves.save("a", _curve()))
	check_fails(saves.load("a"), ERR_SCRIPT_FAILED, "returned no Curve2D")


func test_file_reaches_no_other_class_through_these():
	_register_curves()
	var trap := '{"$Resource": "res://save/support/trap.gd"}'
	for text in [
		'{"$class": "Curve3D", "data": []}',
		'{"$class": "InputEvent"}',
		'{"$class": "Curve2D"}',
		'{"$class": "Curve2D", "data": %s}' % trap,
		'{"$class": "InputEventKey", "script": %s}' % trap,
		'[{"$class": "Curve2D", "data": {"$class": "Item", "$id": 1}}, {"$ref": 1}]',
	]:
		write_json(text)
		check_fails(saves.load("a"), ERR_INVALID_DATA)
	check(not Engine.has_meta("trap_sprung"))


func test_capture_has_copies_of_its_own():
	_register_curves()
	var player := Player.new()
	var persist := KitPersist.new()
	persist.properties = ["key", "map", "path"]
	player.add_child(persist)
	add_child(player)
	player.key = InputEventKey.new()
	player.key.keycode = KEY_A
	player.map = Image.create_empty(1, 1, false, Image.FORMAT_RGB8)
	player.path = _curve()
	var captured := Saves.capture(player)
	player.key.keycode = KEY_B
	player.map.fill(Color.RED)
	player.path.clear_points()
	check_ok(Saves.restore(player, captured))
	check_eq(
		[player.key.keycode, player.map.get_pixel(0, 0), player.path.point_count],
		[KEY_A, Color.BLACK, 1]
	)


func test_classes_that_cannot_be_registered_are_reported():
	for type in ["Nothing", Node2D, "GDScript", "Image", Item]:
		saves.register_type(type, str, str)
	check_errors(["names none", "extends neither", "is code", "without registration", "names none"])


func _curve() -> Curve2D:
	var curve := Curve2D.new()
	curve.add_point(Vector2.ONE)
	return curve


func _register_curves():
	var to_data := func(curve: Curve2D):
		return range(curve.point_count).map(curve.get_point_position)
	var from_data := func(points: Array):
		var curve := Curve2D.new()
		for point in points:
			curve.add_point(point)
		return curve
	saves.register_type(Curve2D, to_data, from_data)

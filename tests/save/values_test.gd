extends "support/save_case.gd"

const Samples := preload("support/samples.gd")
const PALETTE := preload("support/palette.tres")


class Unregistered:
	var value := 1


class NeedsArgument:
	func _init(_required):
		pass


func test_int_and_float_stay_apart():
	check_round_trip({"n": 10, "f": 10.0})


func test_extreme_numbers_keep_their_bits():
	var negative_zero := PackedByteArray([0, 0, 0, 0, 0, 0, 0, 128]).decode_double(0)
	check_round_trip([9223372036854775807, -9223372036854775807 - 1, INF, -INF, NAN, 0.1 + 0.2])
	check_round_trip([negative_zero, 1e300, Vector2(NAN, negative_zero)])


func test_keys_keep_their_types_and_order():
	var data := {1: "a", "1": "b", true: "c", Vector2i(1, 2): "d"}
	check_round_trip(data)
	check_eq(saves.load("a").data.size(), 4)
	check_round_trip({2: "a", "#2": "b", &"name": "c", "&other": "d"})


func test_every_type_comes_back():
	check_round_trip(Samples.every_type())


func test_random_values_come_back():
	var samples := Samples.new(4)
	for i in 12:
		check_round_trip(range(40).map(func(_index): return samples.any(4)))


func test_mistyped_files_load_or_fail_without_printing():
	saves.backups = 0
	saves.save("a", Samples.every_type())
	var words := RegEx.create_from_string(r'"(?:[^"\\]|\\.)*"|[-\w.]+')
	var text := read_slot().get_string_from_utf8()
	var found := words.search_all(text, text.find('"data"'))
	var random := RandomNumberGenerator.new()
	random.seed = int(OS.get_environment("FERROKIT_SEED"))
	var others := ['""', '":"', '"a::b"', '"/"', r'"\u0000"', "{}", "[]", '"$Array[Node]"', "1e300"]
	var loads := 0
	for i in 400:
		var word := found[random.randi() % found.size()]
		var other: String = (
			others[i % others.size()] if i % 2 else found[i % found.size()].get_string()
		)
		write_slot(
			(text.left(word.get_start()) + other + text.substr(word.get_end())).to_utf8_buffer()
		)
		var loaded := saves.load("a")
		loads += int(loaded.ok)
		check(loaded.ok or "column" in loaded.message, loaded.message)
	check(loads > 0 and loads < 400)


func test_constant_containers_and_odd_paths_come_back():
	const FIXED := {"list": [1, [2, 3], "x"]}
	check_round_trip([FIXED, ^"", ^"/root", ^":x", ^"%Unique", &""])


func test_typed_containers_can_be_assigned():
	var items: Array[Item] = [Item.new("axe"), null]
	var places: Dictionary[String, Vector2] = {"home": Vector2.ONE}
	var owned: Dictionary[Vector2i, Item] = {Vector2i.ONE: Item.new()}
	var gradients: Array[Gradient] = [PALETTE]
	var half: Dictionary[int, Variant] = {1: "a"}
	for serializer in serializers():
		saves.serializer = serializer
		saves.save("a", [Array([1], TYPE_INT, "", null), places, items])
		var data: Array = saves.load("a").data
		var loaded_numbers: Array[int] = data[0]
		var loaded_places: Dictionary[String, Vector2] = data[1]
		var loaded_items: Array[Item] = data[2]
		check_eq([loaded_numbers, loaded_places, loaded_items[0].title], [[1], places, "axe"])
	check_round_trip([items, owned, gradients, half])


func test_dictionary_that_looks_like_a_tag_stays_a_dictionary():
	check_round_trip([{"$Vector2": [1, 2]}, {"$class": "Item"}, {"$Resource": "res://x.gd"}])
	check_round_trip({"ferrokit": {"format": 99}, "data": 1, "$$": 2, "$Array[int]": []})


func test_ordinary_data_looks_ordinary():
	var data := {"name": "Ada", "bag": ["key"], "at": Vector2(0.1, 2)}
	saves.save("a", data)
	var parsed = JSON.parse_string(read_slot().get_string_from_utf8())
	check_eq(parsed.data, {"name": "Ada", "bag": ["key"], "at": {"$Vector2": [0.1, 2.0]}})
	saves.serializer = KitYamlSerializer.new()
	saves.save("a", data)
	var yaml := "data:\n  name: Ada\n  bag:\n    - key\n  at: {$Vector2: [0.1, 2.0]}\nend: true\n"
	check_eq(read_slot().get_string_from_utf8().right(yaml.length()), yaml)


func test_unsavable_value_is_named_and_leaves_the_earlier_save():
	saves.save("a", "earlier")
	var before := read_slot()
	var freed := Node.new()
	var holder := {"list": [0, freed]}
	freed.free()
	check_fails(
		saves.save("a", holder), ERR_INVALID_DATA, 'freed object cannot be saved, at ["list"][1]'
	)
	check_fails(saves.save("a", {7: check}), ERR_INVALID_DATA, "Callable cannot be saved, at [7]")
	for value in [self, ready, RID(), Gradient.new(), RefCounted.new()]:
		check_fails(saves.save("a", [value]), ERR_INVALID_DATA, "cannot be saved")
	check_fails(saves.save("a", [Item]), ERR_INVALID_DATA, "is a script")
	check_fails(saves.save("a", [Unregistered.new()]), ERR_INVALID_DATA, "register_class")
	var typed: Array[Unregistered] = []
	check_fails(saves.save("a", typed), ERR_INVALID_DATA, "register_class")
	check_eq(read_slot(), before)


func test_data_that_contains_itself_is_refused():
	var data := {"inner": {}}
	data.inner["back"] = [data]
	check_fails(saves.save("a", data), ERR_INVALID_DATA, 'itself, at ["inner"]["back"][0].')
	data.clear()
	var item := Item.new()
	item.any = [0]
	item.any[0] = item.any
	check_fails(saves.save("a", item), ERR_INVALID_DATA, 'itself, at ["any"][0].')
	item.any.clear()
	check(not saves.exists("a"))


func test_nesting_is_allowed_up_to_the_limit():
	var data = 1
	for i in 128:
		data = {Vector2.ONE: data}
	check_round_trip(data)
	check_fails(saves.save("a", [data]), ERR_INVALID_DATA, "nesting limit of 128")


func test_file_that_names_code_loads_and_runs_nothing():
	for data in [
		'{"$class": "res://save/support/trap.gd"}',
		'{"$class": "Node"}',
		'{"$Array[res://save/support/trap.gd]": []}',
		'{"$Resource": "res://save/support/trap.gd"}',
		'{"$Resource": "res://save/support/trap.GD"}',
		'{"$Resource": "res://../tests/save/support/palette.tres"}',
		'{"$Resource": "res:///palette.tres"}',
		'{"$Resource": "res://save\\\\support\\\\palette.tres"}',
		'{"$Resource": "user://palette.tres"}',
	]:
		var built := Item.built
		write_json('[{"$class": "Item"}, %s]' % data)
		check_fails(saves.load("a"), ERR_INVALID_DATA, "line 2, column 30")
		check_eq(Item.built, built, "items built")
	check(not Engine.has_meta("trap_sprung"))


func test_fields_that_a_class_no_longer_takes_are_kept_aside():
	write_json('{"$class": "Item", "title": "a", "weight": 2, "parts": "x", "script": null}')
	var item: Item = saves.load("a").data
	check_eq([item.title, item.count], ["a", 1])
	check_eq(item.get_meta("kit_unknown_fields"), {"weight": 2, "parts": "x", "script": null})


func test_renamed_class_loads_under_its_old_name():
	saves.save("a", Item.new("old"))
	saves.register_class(Item, "Loot")
	check_ok(saves.save("a", saves.load("a").data))
	check('"$class": "Loot"' in read_slot().get_string_from_utf8())


func test_moved_resource_can_be_redirected():
	write_json('{"$Resource": "res://old/palette.tres"}')
	check_fails(saves.load("a"), ERR_FILE_MISSING_DEPENDENCIES, "res://old/palette.tres")
	saves.redirect_resource("res://old/palette.tres", PALETTE.resource_path)
	check_loads(PALETTE)


func test_wrong_element_in_a_typed_array_is_located():
	write_json('{"$Array[int]": [1, "two"]}')
	check_fails(saves.load("a"), ERR_INVALID_DATA, "line 2, column 29: expected int, found String")


func test_classes_that_cannot_be_loaded_are_not_registered():
	saves.register_class(null)
	saves.register_class(Unregistered)
	saves.register_class(Unregistered, "Item")
	saves.register_class(Unregistered, "Vector2")
	saves.register_class(NeedsArgument, "NeedsArgument")
	saves.register_class(get_script())
	check_errors(["null", "no class_name", "another", "another", "arguments", "KitPersist"])

extends "support/save_case.gd"

const Samples := preload("support/samples.gd")


class Endless:
	var left:
		get:
			return Endless.new()
	var right:
		get:
			return Endless.new()


class Squad:
	var size_when_set := 0
	var leader:
		set(value):
			leader = value
			size_when_set = value.count


func test_generator_needs_no_registration_and_goes_on_where_it_was():
	var dice := RandomNumberGenerator.new()
	dice.randi()
	var own := KitSaveSubsystem.new()
	for serializer in [KitJsonSerializer, KitYamlSerializer, KitBinarySerializer]:
		own.serializer = serializer.new()
		check(own.save("dice", [dice, dice]).ok)
		var loaded: Array = own.load("dice").data
		check(loaded[0] == loaded[1] and loaded[0] != dice)
		check_eq([loaded[0].seed, loaded[0].randi()], [dice.seed, dice.randi()])


func test_object_that_appears_twice_loads_as_one():
	var sword := Item.new("sword")
	var typed: Array[Item] = [sword]
	for serializer in serializers():
		saves.serializer = serializer
		saves.save("a", {"bag": typed, "hand": sword, "counts": {sword: Item.new("sword")}})
		var data: Dictionary = saves.load("a").data
		check(data.hand == data.bag[0] and data.hand != sword)
		check(data.counts[data.hand] != data.hand)


func test_array_that_appears_twice_loads_as_two():
	var list := [Item.new()]
	saves.save("a", [list, list])
	var data: Array = saves.load("a").data
	check(not is_same(data[0], data[1]) and data[0][0] == data[1][0])


func test_object_is_written_where_it_is_least_deep():
	var items := [Item.new(), Item.new()]
	items[0].any = items[1]
	saves.save("a", items)
	var written: Array = JSON.parse_string(read_slot().get_string_from_utf8()).data
	check_eq([written[0].any, "$id" in written[0]], [{"$ref": written[1]["$id"]}, false])


## The oracle is the list of the numbers that each object holds.
func test_random_webs_of_objects_come_back():
	var random := RandomNumberGenerator.new()
	random.seed = int(OS.get_environment("FERROKIT_SEED"))
	for turn in 12:
		saves.serializer = serializers()[turn % 3]
		var items := _chain(random.randi_range(1, 150))
		for item in items:
			var other: Item = items[random.randi() % items.size()]
			item.any = [item.any, [[], {other: 0}, [other, other]][random.randi() % 3]]
		check_ok(saves.save("a", items[0]))
		var loaded := [saves.load("a").data]
		while loaded[-1].any[0] != null:
			loaded.append(loaded[-1].any[0])
		check_eq(_links(loaded), _links(items))
		_unlink(items + loaded)


func test_setter_finds_the_object_that_it_is_given_complete():
	saves.register_class(Squad, "Squad")
	var item := '{"$class": "Item", "$id": 1, "count": 7}'
	write_json('[{"$class": "Squad", "leader": {"$ref": 1}}, %s]' % item)
	check_eq(saves.load("a").data[0].size_when_set, 7)


func test_failed_load_leaves_no_circle_behind():
	var circle := (
		'{"$class": "Item", "$id": 1, "any": {"$class": "Item", "any": {"$ref": 1}},'
		+ ' "gone": {"$ref": 1}}'
	)
	write_json("[%s]" % circle)
	saves.version = 2
	var seen := []
	saves.add_migration(1, func(data): seen.append_array([weakref(data[0]), weakref(data[0].any)]))
	check_fails(saves.load("a"), ERR_SCRIPT_FAILED)
	check_eq(seen.map(func(item): return item.get_ref()), [null, null])

	seen.clear()
	var objects := Performance.get_monitor(Performance.OBJECT_COUNT)
	for mistake in ['{"$Array[int]": ["x"]}', '{"$Resource": "res://gone.tres"}', '{"$ref": 2}']:
		write_json("[%s, %s]" % [circle, mistake])
		check(not saves.load("a").ok)
	seen.clear()
	check_eq(Performance.get_monitor(Performance.OBJECT_COUNT), objects)


func test_chain_is_allowed_up_to_the_limit():
	saves.serializer = KitBinarySerializer.new()
	var items := _chain(4001)
	check_ok(saves.save("a", items[1]))
	var link: Item = saves.load("a").data
	while link.any != null:
		link = link.any
	check_eq(link.count, 4000)
	check_fails(saves.save("a", items[0]), ERR_INVALID_DATA, "limit of 4000 links")
	check_fails(saves.save("a", items), ERR_INVALID_DATA, "limit of 4000 links")


func test_long_circle_loads_and_is_taken_apart_after_a_failure():
	saves.serializer = KitBinarySerializer.new()
	var items := _chain(50000)
	items[-1].any = items[0]
	check_ok(saves.save("a", items[0]))
	_unlink(items)
	saves.version = 2
	var seen := []
	saves.add_migration(1, func(data): seen.append(weakref(data)))
	check_fails(saves.load("a"), ERR_SCRIPT_FAILED)
	check_eq(seen[0].get_ref(), null)


func test_getters_that_make_objects_without_end_are_refused():
	saves.register_class(Endless, "Endless")
	check_fails(saves.save("a", Endless.new()), ERR_INVALID_DATA, "nesting limit")


func test_unsavable_value_in_a_shared_object_has_its_path():
	var items := _chain(3)
	items[2].any = [check]
	var path := 'at ["first"]["any"]["any"]["any"][0]'
	check_fails(saves.save("a", {"first": items[0], "again": items[0]}), ERR_INVALID_DATA, path)


func test_files_of_format_2_load_for_good():
	saves.directory = checkout().path_join("tests/save/fixtures/format_2")
	check_eq(saves.list_slots().size(), 4)
	for slot in saves.list_slots():
		saves.encryption = with_password("correct horse") if "password" in slot else null
		var data: Dictionary = saves.load(slot).data
		check_exact(data.types, Samples.every_type())
		check(data.quests[0].any == data.quests[1] and data.quests[1].any == data.quests[0])
		check_eq([data.hero.level, data.hero.weapon.level, data.hero.pouch[0].level], [12, 4, 7])
		var link: Item = data.chain
		while link.any != null:
			link = link.any
		check_eq(link.count, 69)
		_unlink(data.quests)


## Items that each hold the next, and have their place as their count.
func _chain(length: int) -> Array:
	var items := []
	for at in length:
		items.append(Item.new())
		items[at].count = at
		if at > 0:
			items[at - 1].any = items[at]
	return items


func _links(items: Array) -> Array:
	var links := []
	for item in items:
		var held: Array = item.any[1].keys() if item.any[1] is Dictionary else item.any[1]
		links.append([item.count, held.map(items.find)])
	return links


func _unlink(items: Array):
	for item in items:
		item.any = null

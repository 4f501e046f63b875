extends "support/save_case.gd"
## Resources and classes that a patch has cut.

const Gear := preload("support/gear.gd")
const CUT := "res://items/cut.tres"


class Wand:
	extends Item
	var charges := 0


class Inventory:
	extends RefCounted
	var items: Array[Item] = []
	var counts: Dictionary[Item, int] = {}
	var held: Item
	var trophy: Resource
	var anything


func before_each():
	super()
	saves.register_class(Inventory, "Inventory")
	saves.version = 2


func test_migration_sees_what_is_gone_and_can_drop_it():
	var wand := Wand.new()
	wand.charges = 3
	var cut := _cut()
	_save_old({"gold": 5, "wand": wand, "again": wand, "trinket": cut})
	cut = null
	var seen := []
	var drop := func(data: Dictionary) -> Dictionary:
		seen.append_array([data.wand == data.again, data.wand.saved_class, data.trinket.path])
		return {"gold": data.gold + data.wand.fields.charges}
	saves.add_migration(1, drop)
	check_loads({"gold": 8})
	check_eq(seen, [true, "Wand", CUT])
	check_eq((await saves.load_async("a").wait()).data, {"gold": 8})


func test_load_fails_and_keeps_the_file_if_it_is_still_there():
	_save_old({"bag": [1, _cut()]})
	saves.add_migration(1, func(data): return {"chest": data.bag})
	check_fails(saves.load("a"), ERR_FILE_MISSING_DEPENDENCIES, CUT + ', at ["chest"][1]')
	check_eq(saves.list_kept("a").size(), 1)
	_save_old({Wand.new(): 1})
	saves.add_migration(1, func(data): return data)
	check_fails(saves.load("a"), ERR_INVALID_DATA, "Wand is not registered")


func test_typed_array_has_its_type_again_once_nothing_is_missing():
	var bag: Array[Item] = [Item.new("a"), Wand.new(), Item.new("b")]
	var wands: Array[Wand] = []
	_save_old({"bag": bag, "wands": wands})
	var filter := func(data):
		data.bag = data.bag.filter(func(item): return item is not KitMissing)
		return data
	saves.add_migration(1, filter)
	bag.remove_at(1)
	check_loads({"bag": bag, "wands": []})


func test_typed_containers_in_one_another_all_get_their_types_back():
	var wand := Wand.new()
	var parts: Array[Item] = [wand]
	var recipes: Dictionary[Item, Array] = {Item.new("staff"): parts, wand: []}
	_save_old(recipes)
	saves.on_missing(func(missing: KitMissing): missing.remove())
	var loaded: Dictionary = saves.load("a").data
	check_eq([loaded.get_typed_key_script(), loaded.values()[0].get_typed_script()], [Item, Item])


func test_typed_variable_fails_the_load_until_the_game_decides():
	var inventory := Inventory.new()
	inventory.items = [Item.new("a"), Wand.new()]
	_save_old({"gold": 1, "inventory": inventory})
	check_fails(saves.load("a"), ERR_INVALID_DATA, 'on_missing), at ["inventory"]["items"]')
	saves.add_migration(1, func(data): return {"gold": data.gold})
	check_loads({"gold": 1})


func test_migration_can_give_a_typed_variable_another_value():
	var inventory := Inventory.new()
	inventory.held = Wand.new()
	_save_old(inventory)
	var rearm := func(data: Inventory) -> Inventory:
		data.held = Item.new("fists")
		return data
	saves.add_migration(1, rearm)
	check_eq(saves.load("a").data.held.title, "fists")


func test_handler_runs_before_migrations_and_reaches_every_kind_of_place():
	var wand := Wand.new()
	var inventory := Inventory.new()
	inventory.items = [wand, Item.new("a")]
	inventory.counts = {wand: 2}
	inventory.held = wand
	inventory.trophy = wand
	inventory.anything = inventory.items.duplicate()
	_save_old(inventory)
	var stick := Item.new("stick")
	var titles := []
	var note := func(data: Inventory) -> Inventory:
		titles.assign(data.items.map(func(item): return item.title))
		return data
	saves.add_migration(1, note)

	saves.on_missing(func(missing: KitMissing): missing.replace_with(stick))
	var loaded: Inventory = saves.load("a").data
	check_eq([titles, loaded.held, loaded.trophy], [["stick", "a"], stick, stick])
	check_eq([loaded.counts[stick], loaded.anything[0]], [2, stick])
	check_eq(loaded.anything.get_typed_script(), Item)

	saves.on_missing(func(missing: KitMissing): missing.remove())
	loaded = saves.load("a").data
	check_eq([titles, loaded.held, loaded.trophy], [["a"], null, null])
	check_eq([loaded.counts.size(), loaded.anything.size()], [0, 1])


func test_decision_in_a_migration_keeps_what_migrations_have_added():
	var inventory := Inventory.new()
	inventory.items = [Wand.new(), Item.new("a")]
	inventory.anything = inventory.items[0]
	_save_old(inventory)
	var patch := func(data: Inventory) -> Inventory:
		data.items.append(Item.new("gift"))
		data.anything.replace_with(Item.new("stick"))
		return data
	saves.add_migration(1, patch)
	var loaded: Inventory = saves.load("a").data
	check_eq(loaded.items.map(func(item): return item.title), ["a", "gift", "stick"])
	check_eq(loaded.anything, loaded.items[2])


func test_replacement_of_another_type_fails_the_load():
	var inventory := Inventory.new()
	inventory.items = [Wand.new()]
	_save_old(inventory)
	saves.on_missing(func(missing: KitMissing): missing.replace_with(5))
	check_fails(saves.load("a"), ERR_INVALID_DATA, "does not fit")


func test_handler_needs_no_new_version_and_mends_a_summary():
	saves.save_with_preview("a", _cut(), {"icon": _cut(), "level": 3}, null)
	check_fails(saves.slot_info("a"), ERR_FILE_MISSING_DEPENDENCIES)
	saves.on_missing(func(missing: KitMissing): missing.remove())
	check_eq(saves.slot_info("a").summary, {"level": 3})
	check_loads(null)


func test_resource_of_the_project_is_never_left_holding_one():
	var hero: Gear = ResourceLoader.load("res://save/support/hero.tres")
	var weapon := hero.weapon
	saves.register_class(Gear, "Gear")
	hero.weapon = _cut()
	_save_old({"gold": 1, "hero": hero})
	hero.weapon = weapon
	saves.add_migration(1, func(data): return {"gold": data.gold})
	check_fails(saves.load("a"), ERR_FILE_MISSING_DEPENDENCIES, CUT)
	check_eq(hero.weapon, weapon)


func test_object_in_a_circle_with_its_owner_is_freed_with_it():
	var owner_item := Item.new("owner")
	var wand := Wand.new()
	owner_item.any = wand
	wand.any = owner_item
	_save_old(owner_item)
	wand.any = null
	var seen := []
	var remove := func(missing: KitMissing):
		seen.append(weakref(missing))
		check_eq(missing.fields.any.title, "owner")
		missing.remove()
	saves.on_missing(remove)
	seen.append(weakref(saves.load("a").data))
	check_eq(seen.map(func(it): return it.get_ref()), [null, null])


func test_file_still_gets_no_script_loaded_and_no_class_built():
	saves.on_missing(func(missing: KitMissing): missing.remove())
	write_json('[{"$Resource": "res://save/support/trap.gd"}]')
	check_fails(saves.load("a"), ERR_INVALID_DATA, "is a script")
	write_json('[{"$class": "res://save/support/trap.gd"}, {"$class": "HTTPRequest"}, 1]')
	check_loads([1])
	check(not Engine.has_meta("trap_sprung"))


## The model is the same data, made with the replacements in the first place.
func test_random_data_loads_as_if_it_had_been_saved_without_what_is_gone():
	var stick := Item.new("stick")
	var decide := func(missing: KitMissing):
		match missing.fields.charges:
			0:
				missing.remove()
			1:
				missing.replace_with(stick)
			2:
				missing.replace_with(null)
	saves.on_missing(decide)
	for seed_number in 40:
		var wands := range(3).map(func(_i): return Wand.new())
		for i in 3:
			wands[i].charges = i
		_save_old(_random_data(seed_number, wands))
		check_loads(_random_data(seed_number, ["removed", stick, null]))


func _random_data(seed_number: int, odd_ones: Array) -> Array:
	var random := RandomNumberGenerator.new()
	random.seed = seed_number
	return [_random_container(random, odd_ones, 3)]


func _random_container(random: RandomNumberGenerator, odd_ones: Array, depth: int):
	var items: Array[Item] = []
	var named: Dictionary[int, Item] = {}
	var kind := random.randi() % 4
	var container = [[], {}, items, named][kind]
	for i in random.randi() % 5:
		var choice := random.randi() % 6
		var value = odd_ones[choice] if choice < 3 else Item.new(str(choice))
		if choice > 3 and kind < 2 and depth > 0:
			value = _random_container(random, odd_ones, depth - 1)
		if choice == 5 and value is not Item:
			var holder := Item.new("holder")
			holder.any = value
			value = holder
		if value is String:
			continue
		if container is Array:
			container.append(value)
		else:
			container[i] = value
	return container


func _cut() -> Resource:
	var cut := Resource.new()
	cut.set_path_cache(CUT)
	return cut


## Saves as the game did before the patch.
func _save_old(data):
	var earlier := KitSaveSubsystem.new()
	earlier.directory = saves.directory
	earlier.register_class(Item, "Item")
	earlier.register_class(Wand, "Wand")
	earlier.register_class(Gear, "Gear")
	earlier.register_class(Inventory, "Inventory")
	check_ok(earlier.save("a", data))

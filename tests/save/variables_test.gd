extends "support/save_case.gd"
## How saved values reach the variables of a class that has setters, or that a patch has changed.

const UNKNOWN := "kit_unknown_fields"


class Untyped:
	var value


class Stats:
	var health := 100:
		set(value):
			health = clampi(value, 0, max_health)
	var max_health := 100:
		set(value):
			max_health = mini(value, level * 100)
	var history := []
	var mana := 0
	var level := 1:
		set(value):
			level = mini(value, 50)
			mana = level * 10
			history.append(level)


class Pet:
	var keeper: Keeper
	var health := 0:
		set(value):
			health = mini(value, keeper.limit if keeper else 0)


class Keeper:
	var pet: Pet
	var limit := 0


func test_setters_that_depend_on_each_other_end_with_the_saved_values():
	saves.register_class(Stats, "Stats")
	var hero := Stats.new()
	hero.level = 3
	hero.max_health = 250
	hero.health = 220
	hero.mana = 4
	saves.save("a", hero)
	hero = saves.load("a").data
	check_eq([hero.health, hero.max_health, hero.mana, hero.history], [220, 250, 4, [3]])


func test_setter_may_refuse_a_value_without_harm_to_the_others():
	saves.register_class(Stats, "Stats")
	write_json('{"$class": "Stats", "mana": 4, "level": 99}')
	var hero: Stats = saves.load("a").data
	check_eq([hero.level, hero.mana], [50, 4])


func test_setter_may_read_an_object_in_a_circle():
	saves.register_class(Pet, "Pet")
	saves.register_class(Keeper, "Keeper")
	var keeper := Keeper.new()
	keeper.limit = 9
	keeper.pet = Pet.new()
	keeper.pet.keeper = keeper
	keeper.pet.health = 8
	saves.save("a", keeper)
	var loaded: Keeper = saves.load("a").data
	check_eq(loaded.pet.health, 8)
	keeper.pet = null
	loaded.pet = null


func test_value_that_fits_a_new_type_is_converted():
	var ints: Array[int] = [1, 2]
	var floats: Array[float] = [1.0, 2.0]
	var names: Array[StringName] = [&"a"]
	var ammo: Dictionary[String, int] = {"a": 1}
	var half: Dictionary[String, Variant] = {"a": 1}
	var weights: Dictionary[StringName, float] = {&"a": 1.0}
	for change in [
		[[1, 2], "Array[int]", ints],
		[[1.0, 2], "Array[int]", ints],
		[ints, "Array[float]", floats],
		[["a"], "Array[StringName]", names],
		[[], "Array[int]", ints.slice(2)],
		[PackedInt32Array([1, 2]), "Array[int]", ints],
		[PackedInt32Array([1, 2]), "PackedInt64Array", PackedInt64Array([1, 2])],
		[ints, "PackedFloat32Array", PackedFloat32Array([1, 2])],
		[{"a": 1}, "Dictionary[String, int]", ammo],
		[half, "Dictionary[String, int]", ammo],
		[ammo, "Dictionary[StringName, float]", weights],
		[1, "float", 1.0],
		[2.0, "int", 2],
		[true, "int", 1],
		["a", "StringName", &"a"],
		["12", "int", 12],
		[Vector2i(1, 2), "Vector2", Vector2(1, 2)],
	]:
		var loaded := _patched(change[0], change[1])
		check_exact(loaded.value, change[2])
		check(not loaded.has_meta(UNKNOWN), str(change))
	var converted: Dictionary = _patched(half, "Dictionary[String, int]").value
	check(converted.is_same_typed(ammo))


func test_array_of_objects_takes_a_new_type():
	var items: Array[Item] = [Item.new("axe"), null]
	for saved in [items, [items[0], null]]:
		for type in ["Array[Resource]", "Array[Item]"]:
			var loaded: Array = _patched(saved, type).value
			check_eq([loaded.size(), loaded[0].title], [2, "axe"])


func test_value_that_does_not_fit_a_new_type_is_kept_aside():
	for change in [
		[[1, "x"], "Array[int]", []],
		[[1, null], "Array[int]", []],
		[[1e30], "Array[int]", []],
		[[Item.new()], "Array[Gradient]", []],
		[[1 << 40], "PackedInt32Array", []],
		[{1: 1, 1.0: 2}, "Dictionary[int, int]", {}],
		["x", "int", 0],
		["x", "Color", Color()],
		[2.5, "int", 2],
		[[2.5], "Array[int]", [2]],
	]:
		var loaded := _patched(change[0], change[1])
		check_eq(str(loaded.value), str(change[2]))
		check_exact(loaded.get_meta(UNKNOWN).value, change[0])


func test_number_that_does_not_fit_fails_the_load():
	for data in [
		'{"$Array[int]": [99999999999999999999]}',
		'{"$Array[int]": [9223372036854775808]}',
		'{"$Array[int]": [-9223372036854775809]}',
		'{"$Dictionary[int, int]": [[1e19, 1]]}',
		'{"$Dictionary[String, int]": {"a": 1e300}}',
		'{"$class": "Item", "count": 99999999999999999999}',
	]:
		write_json(data)
		check_fails(saves.load("a"), ERR_INVALID_DATA, "does not fit an int")
	for data in ['{"$Vector2i": [1, 4294967296]}', '{"$Vector2": [1, 1e39]}']:
		write_json(data)
		check_fails(saves.load("a"), ERR_FILE_CORRUPT, "does not fit 32 bits")


## Saves a value in a variable without a type, and loads it in a game where the variable has one.
func _patched(value, type: String) -> Object:
	var before := Untyped.new()
	before.value = value
	saves.register_class(Untyped, "Holder")
	check_ok(saves.save("a", before))
	var after := GDScript.new()
	after.source_code = 'const Item := preload("res://save/support/item.gd")\nvar value: ' + type
	after.reload()
	var patched := KitSaveSubsystem.new()
	patched.directory = saves.directory
	patched.register_class(Item, "Item")
	patched.register_class(after, "Holder")
	var loaded := patched.load("a")
	check_ok(loaded)
	return loaded.data

extends "support/save_case.gd"
## A capture is the level as it was at that moment, with the objects in its properties.

const STATS := "res://save/support/hero_stats.tres"

var level: Node


class Thing:
	var worth := 0
	var links := []


class Holder:
	extends Node
	var health := 100:
		set(value):
			health = mini(value, max_health)
	var max_health := 100
	var keys: Array[String] = []
	var held: Variant


func before_each():
	super()
	saves.register_class(Thing, "Thing")
	level = Node.new()
	add_child(level)


func test_random_webs_of_objects_come_back_as_they_were_each_time():
	var dice := RandomNumberGenerator.new()
	dice.seed = 3
	var holders := [_holder(), _holder()]
	for round in 30:
		var things := range(dice.randi_range(1, 8)).map(func(_i): return Thing.new())
		var pick := func(_i = 0): return things[dice.randi() % things.size()]
		for thing in things:
			thing.worth = dice.randi() % 100
			thing.links = range(dice.randi() % 3).map(pick)
		holders[0].held = pick.call()
		holders[1].held = {"bag": [pick.call(), pick.call()]}
		var expected := _outline(holders)
		var checkpoint := Saves.capture(level)
		for death in 2:
			_wreck(things)
			check_ok(Saves.restore(level, checkpoint))
			things = []
			check_eq(_outline(holders, things), expected)
		_wreck(things)


func test_circle_is_freed_with_its_capture_and_not_before():
	var thing := Thing.new()
	thing.links = [thing]
	_holder().held = thing
	var checkpoint := Saves.capture(level)
	thing.links = []
	var copy = weakref(checkpoint.nodes.values()[0].properties.held)
	await frames(2)
	check_eq(copy.get_ref().links.size(), 1)
	checkpoint = {}
	await frames(2)
	check(copy.get_ref() == null, "the copy was freed")


func test_resource_of_the_project_is_restored_and_saved_as_it_was_at_the_capture():
	var stats := load(STATS)
	saves.register_class(stats.get_script(), "HeroStats")
	var holder := _holder()
	holder.held = [stats]
	stats.level = 5
	var checkpoint := Saves.capture(level)
	stats.level = 9
	stats.titles.append("late")
	check_ok(saves.save("a", checkpoint))
	for data in [func(): return checkpoint, func(): return saves.load("a").data]:
		stats.level = 11
		stats.titles.append("later")
		check_ok(Saves.restore(level, data.call()))
		check(holder.held[0] == stats and load(STATS) == stats, "it is the project's own")
		check_eq([stats.level, stats.titles], [5, []])


func test_two_captures_in_one_save_each_have_their_own_state_of_a_resource():
	var stats := load(STATS)
	_holder().held = stats
	var captures := {}
	for stats_level in [2, 5, 7]:
		stats.level = stats_level
		captures[stats_level] = Saves.capture(level)
	check_ok(saves.save("a", captures))
	var loaded: Dictionary = saves.load("a").data
	for stats_level in [5, 2, 7, 5]:
		check_eq(Saves.restore(level, loaded[stats_level]).data, PackedStringArray())
		check_eq(stats.level, stats_level)


func test_data_sets_nothing_in_a_resource_that_a_save_could_not():
	var shared := load("res://save/support/palette.tres")
	var states := {
		shared.resource_path: {"script": null, "resource_name": "taken"},
		"res://save/support/trap.gd": {"source_code": ""},
		"user://other.tres": {},
	}
	var restored := Saves.restore(level, {"nodes": {}, "resources": states})
	check_eq(restored.data, PackedStringArray(states.keys()))
	check(shared.resource_name != "taken")


func test_properties_get_their_values_whatever_their_setters_and_element_types():
	var holder := _holder(["health", "max_health", "keys"])
	holder.max_health = 250
	holder.health = 220
	var checkpoint := Saves.capture(level)
	checkpoint.nodes.values()[0].properties.keys = ["red"]
	holder.max_health = 100
	check_ok(Saves.restore(level, checkpoint))
	check_eq([holder.health, holder.max_health, holder.keys], [220, 250, ["red"]])


func test_property_that_contains_itself_is_reported_and_never_saved_without_it():
	var hall := {"exits": []}
	hall.exits = [{"exits": [hall]}, {"exits": [hall]}]
	_holder().held = hall
	var data := Saves.capture(level)
	check_error("contains itself")
	check_fails(saves.save("a", data), ERR_INVALID_DATA, "contains itself")
	check_fails(Saves.restore(level, data), ERR_INVALID_DATA, "contains itself")
	hall.clear()


func _holder(properties := ["held"]) -> Holder:
	var holder := Holder.new()
	var persist := KitPersist.new()
	persist.properties = properties
	holder.add_child(persist)
	level.add_child(holder)
	return holder


## The web of objects as numbers, which are equal when the same objects are shared.
func _outline(holders: Array, seen := []) -> Array:
	var number := func(thing):
		if thing not in seen:
			seen.append(thing)
		return seen.find(thing)
	var outline: Array = ([holders[0].held] + holders[1].held.bag).map(number)
	var next := 0
	while next < seen.size():
		outline.append([seen[next].worth, seen[next].links.map(number)])
		next += 1
	return outline


func _wreck(things: Array):
	for thing in things:
		thing.worth = -1
		thing.links.clear()

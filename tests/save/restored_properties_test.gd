extends "support/save_case.gd"
## A restore leaves each listed property with its saved value, whatever setters and patches do.

const Gear := preload("support/gear.gd")


class Fighter:
	extends Node
	var gear := Gear.new()
	var score := 0
	var keys = PackedStringArray(["red"])


class Patched:
	extends Node
	var keys: Array[String] = []


class Lever:
	extends Node
	@export var doors: Array[Node] = []
	@export var lamps: Dictionary[String, Node] = {}


class Bonus:
	extends Node
	var points := 0:
		set(value):
			get_parent().score += value - points
			points = value


func test_parts_of_a_property_may_depend_on_each_other():
	var fighter := _saved(Fighter.new(), ["gear:health", "gear:max_health"], self)
	fighter.gear.max_health = 50
	fighter.gear.health = 40
	var data := Saves.capture(fighter)
	fighter.gear = Gear.new()
	check_ok(Saves.restore(fighter, data))
	check_eq([fighter.gear.health, fighter.gear.max_health], [40, 50])


func test_setter_may_change_a_node_that_is_already_restored():
	var fighter := _saved(Fighter.new(), ["score"], self)
	var bonus := _saved(Bonus.new(), ["points"], fighter)
	bonus.points = 5
	var data := Saves.capture(fighter)
	bonus.points = 0
	check_ok(Saves.restore(fighter, data))
	check_eq([fighter.score, bonus.points], [5, 5])


func test_value_is_converted_only_for_a_property_that_does_not_take_it():
	var fighter := _saved(Fighter.new(), ["keys"], self)
	var data := Saves.capture(fighter)
	fighter.keys = []
	check_ok(Saves.restore(fighter, data))
	check_exact(fighter.keys, PackedStringArray(["red"]))
	var patched := _saved(Patched.new(), ["keys"], self)
	check_ok(Saves.restore(patched, data))
	check_eq(patched.keys, ["red"])


func test_node_that_is_made_again_has_the_lists_of_nodes_of_its_scene():
	var root := Node.new()
	var lever := _saved(Lever.new(), [], root)
	var door := Node.new()
	root.add_child(door, true)
	lever.name = "Lever"
	door.name = "Door"
	lever.doors.assign([door, lever])
	lever.lamps.red = door
	for node in root.find_children("*", "", true, false):
		node.owner = root
	var scene := PackedScene.new()
	scene.pack(root)
	root.free()
	scene.take_over_path("res://lever_level.tscn")
	var level := scene.instantiate()
	add_child(level)
	var data := Saves.capture(level)
	level.get_node("Lever").free()
	check_ok(Saves.restore(level, data))
	lever = level.get_node("Lever")
	door = level.get_node("Door")
	check_eq([lever.doors, lever.lamps.red, lever.get_index()], [[door, lever], door, 0])


func _saved(node: Node, properties: Array, parent: Node) -> Node:
	var persist := KitPersist.new()
	persist.properties = properties
	node.add_child(persist, true)
	parent.add_child(node, true)
	return node

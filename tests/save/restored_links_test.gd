extends "support/save_case.gd"
## The nodes that properties hold, what a restore cannot set, and the order of nodes made again.

const Actor := preload("support/actor.gd")

var level: Node2D
var guard: Guard


class Guard:
	extends Node2D
	var route: Array[Node2D] = []
	var friends: Array[Actor] = []
	var threat: Dictionary[Node, int] = {}
	var notes := {}
	var target: Node
	var health := 10
	var anything = 1


func before_each():
	super()
	_open_level()


func test_nodes_in_containers_are_those_of_the_fresh_level():
	_fill()
	check_eq(_reload().data, PackedStringArray())
	var loaded := [guard.route, guard.friends, guard.threat, guard.notes]
	_fill()
	check_exact(loaded, [guard.route, guard.friends, guard.threat, guard.notes])


func test_empty_list_of_a_node_class_needs_no_registration():
	check_ok(_reload())
	check_eq(guard.friends.get_typed_script(), Actor)


func test_freed_node_in_a_container_becomes_null():
	_fill()
	level.get_node("Gate").free()
	_reload()
	check_eq([guard.route[1], guard.threat.size()], [null, 1])


func test_link_to_a_node_outside_the_level_finds_it_again():
	var player := Node.new()
	player.name = "Player"
	var unnamed := Node2D.new()
	add_child(player)
	add_child(unnamed)
	guard.target = player
	guard.route = [unnamed]
	check_eq(_reload().data, PackedStringArray())
	check_eq([guard.target, guard.route[0]], [player, unnamed])


func test_link_that_leads_nowhere_is_named():
	var orphan := Node2D.new()
	guard.target = orphan
	guard.route = [orphan, level]
	check_ok(saves.save("a", Saves.capture(level)))
	orphan.free()
	guard.target = self
	var restored := Saves.restore(level, saves.load("a").data)
	check_eq(restored.data, PackedStringArray(["Guard:route", "Guard:target"]))
	check_eq([guard.target, guard.route[0], guard.route[1]], [self, null, level])


func test_property_that_cannot_be_restored_is_named_and_left_alone():
	var properties := {"hitpoints": 2, "health": "full", "anything": "text", "modulate:a": [1]}
	properties.merge({"position": 5, "route": [1], "target": "Gate"})
	var restored := Saves.restore(level, {"nodes": {"Guard": {"properties": properties}}})
	check_ok(restored)
	var names := ["hitpoints", "route", "target", "health", "position", "modulate:a"]
	check_eq(Array(restored.data), names.map(func(it): return "Guard:" + it))
	check(restored.message.begins_with("Not restored: Guard:hitpoints, "), restored.message)
	check_eq([guard.health, guard.anything, guard.modulate.a], [10, "text", 1.0])


func test_property_of_another_type_that_fits_is_converted():
	var properties := {"health": 3.0, "modulate:a": 0, "position": Vector2i(1, 2)}
	var restored := Saves.restore(level, {"nodes": {"Guard": {"properties": properties}}})
	check_eq([restored.data, restored.message], [PackedStringArray(), ""])
	check_eq([guard.health, guard.modulate.a, guard.position], [3, 0.0, Vector2(1, 2)])


func test_marks_in_edited_data_load_no_script():
	var linked := {
		"notes": {"k": {"@array": ["res://save/support/trap.gd", []]}}, "route": {"@array": 5}
	}
	linked.threat = {"@node": "../.."}
	var restored := Saves.restore(level, {"nodes": {"Guard": {"linked": linked}}})
	check_eq(restored.data, PackedStringArray(["Guard:route", "Guard:threat"]))
	check(not Engine.has_meta("trap_sprung"))


func test_any_freed_nodes_come_back_in_the_order_of_the_capture():
	var random := RandomNumberGenerator.new()
	random.seed = 5
	var scene := _coins(12)
	for i in 30:
		var coins := scene.instantiate()
		add_child(coins)
		_collect_some(coins, random)
		var names := coins.get_children().map(func(coin): return coin.name)
		var captured := Saves.capture(coins)
		_collect_some(coins, random)
		for coin in coins.get_children():
			if coin.has_node("Persist") and random.randf() < 0.3:
				coin.queue_free()
		check_ok(Saves.restore(coins, captured))
		check_eq(coins.get_children().map(func(coin): return coin.name), names)
		coins.free()


func _collect_some(coins: Node, random: RandomNumberGenerator):
	for coin in coins.get_children():
		if coin.has_node("Persist") and random.randf() < 0.3:
			coin.free()


## Every third child is scenery.
func _coins(count: int) -> PackedScene:
	var root := Node.new()
	for i in count:
		var coin := Node.new()
		coin.name = "Coin%d" % i
		root.add_child(coin)
		coin.owner = root
		if i % 3 != 1:
			var persist := KitPersist.new()
			persist.name = "Persist"
			coin.add_child(persist)
			persist.owner = root
	var scene := PackedScene.new()
	scene.pack(root)
	scene.take_over_path("res://coins.tscn")
	root.free()
	return scene


func _fill():
	var gate := level.get_node("Gate")
	var tower := level.get_node("Tower")
	var posts: Array[Node2D] = [tower, level]
	guard.route = [tower, gate]
	guard.friends = [gate]
	guard.threat = {gate: 2, tower: 1}
	guard.notes = {"posts": posts, "odd": {"@node": "Gate"}, "item": Item.new("key"), 3: [[gate]]}


func _open_level():
	if level:
		level.free()
	level = Node2D.new()
	guard = Guard.new()
	var nodes := {"Guard": guard, "Gate": Actor.new(), "Tower": Node2D.new()}
	for title in nodes:
		nodes[title].name = title
		level.add_child(nodes[title])
	var persist := KitPersist.new()
	persist.properties = [
		"route",
		"friends",
		"threat",
		"notes",
		"target",
		"health",
		"anything",
		"position",
		"modulate:a"
	]
	guard.add_child(persist)
	add_child(level)


func _reload() -> KitSaveResult:
	check_ok(saves.save("a", Saves.capture(level)))
	_open_level()
	return Saves.restore(level, saves.load("a").data)

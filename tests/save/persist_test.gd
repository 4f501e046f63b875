extends "support/save_case.gd"

const LEVEL := preload("support/level.tscn")
const ENEMY := preload("support/enemy.tscn")

var level: Node


func before_each():
	super()
	_open_level()


func after_each():
	Pools.unregister_all()


func test_properties_come_back_in_a_fresh_level():
	level.health = 3
	_node("Player").position = Vector2(4, 5)
	_node("Player").bag = ["key"]
	_node("Player").health = 1
	_node("Things/Guard/Shield").modulate.a = 0.5
	_reload()
	check_eq(
		[level.health, _node("Player").position, _node("Player").bag], [3, Vector2(4, 5), ["key"]]
	)
	check_eq(_node("Things/Guard/Shield").modulate.a, 0.5)
	check_eq([_node("Player").health, _node("Player").restores], [10, 1])


func test_removed_nodes_stay_removed_over_several_saves():
	_node("Things/Coin").queue_free()
	_node("Things/Guard/Shield").free()
	for i in 2:
		_reload()
		check(not level.has_node("Things/Coin") and not level.has_node("Things/Guard/Shield"))
		check(_node("Things/Guard") != null)


func test_spawned_nodes_come_back_in_order_with_their_parts_and_links():
	var enemies := [_spawn(1), _spawn(2), _spawn(3)]
	_node("Things").move_child(enemies[2], 0)
	enemies[1].get_node("Shield").free()
	enemies[2].get_node("Shield").modulate.a = 0.25
	_node("Player").target = enemies[1]
	enemies[0].target = _node("Player")
	_reload()
	var things := _node("Things").get_children()
	check_eq(things.map(func(thing): return thing.health), [3, 10, 10, 1, 2])
	check_eq([things[0].get_node("Shield").modulate.a, things[4].has_node("Shield")], [0.25, false])
	check_eq([_node("Player").target, things[3].target], [things[4], _node("Player")])
	check_eq(things[3].name, &"Enemy")


func test_running_level_loses_later_nodes_and_keeps_the_others():
	var kept := _spawn(1)
	var data := Saves.capture(level)
	kept.health = 0
	_node("Player").bag.append("later")
	var later := _spawn(2)
	for i in 2:
		check_ok(Saves.restore(level, data))
		check_eq([kept.health, later.is_inside_tree(), _node("Player").bag], [1, false, []])
		_node("Player").bag.append("later")


func test_running_level_gets_freed_nodes_back_with_their_wiring():
	var data := Saves.capture(level)
	_node("Things/Coin").queue_free()
	_node("Things/Guard").free()
	check_ok(Saves.restore(level, data))
	var coin := _node("Things/Coin")
	check_eq([coin.partner, coin.unique, coin.owner], [_node("Player"), _node("Player"), level])
	check_eq([_node("Things/Guard").tint, coin.get_index()], [7, 0])
	coin.draw.emit()
	_node("Player").hidden.emit()
	check_eq([level.calls, coin.calls], [["from coin"], ["noted"]])
	check_eq(Saves.capture(level), data)


func test_freed_branch_comes_back():
	var data := Saves.capture(level)
	_node("Things").free()
	check_ok(Saves.restore(level, data))
	check_eq(Saves.capture(level), data)


func test_pooled_nodes_come_back_from_their_pool():
	Pools.register(ENEMY, level, 4)
	for health in [1, 2]:
		Pools.acquire(ENEMY).health = health
	var data := Saves.capture(level)
	check_eq(data.nodes.values().filter(func(node): return node.has("pooled")).size(), 2)
	Pools.acquire(ENEMY).health = 3
	check_ok(Saves.restore(level, data))
	var active := level.get_children().filter(Pools.is_active)
	check_eq(active.map(func(enemy): return enemy.health), [1, 2])
	Pools.unregister_all()
	_open_level()
	check_ok(Saves.restore(level, data))
	check_eq(level.get_children().filter(Pools.is_active).size(), 2)


func test_moved_node_comes_back_where_it_was():
	var before := Saves.capture(level)
	_node("Things/Guard").reparent(_node("Player"))
	_node("Player/Guard/Shield").modulate.a = 0.5
	_reload()
	check_eq(
		[level.has_node("Things/Guard"), _node("Player/Guard/Shield").modulate.a], [false, 0.5]
	)
	check_ok(Saves.restore(level, before))
	check_eq(Saves.capture(level), before)


func test_spawned_node_may_take_the_name_of_a_removed_one():
	_node("Things/Guard").free()
	_spawn(4).name = "Guard"
	_reload()
	check_eq([_node("Things/Guard").health, _node("Things/Guard").tint], [4, 0])
	check_eq(_node("Things").get_child_count(), 2)


func test_branch_of_a_level_can_be_the_root():
	_node("Things/Coin").free()
	var data := Saves.capture(_node("Things"))
	_open_level()
	check_ok(Saves.restore(_node("Things"), data))
	check_eq(_node("Things/Coin"), null)


func test_level_may_change_between_versions():
	var data := Saves.capture(level)
	data.nodes.erase("Things/Coin")
	data.nodes["Gone/Chest"] = {}
	check_eq(Saves.restore(level, data).data, PackedStringArray(["Gone/Chest"]))
	check(_node("Things/Coin") != null)


func test_data_reaches_only_what_asked_to_be_saved():
	var data := {"nodes": {"Player": {"properties": {"health": 0, "script": null}}}}
	data.removed = ["Things", "."]
	check_ok(Saves.restore(level, data))
	check_eq([_node("Player").health, _node("Things").get_child_count()], [10, 2])
	for nodes in [
		{"../Other": {}},
		{"/root/Saves": {}},
		{"New": {"scene": "res://save/support/unmarked.tscn"}},
		{"New": {"scene": "res://save/support/trap.gd"}},
		{"New": 5},
	]:
		var refused := {"nodes": {".": {"properties": {"health": 0}}}.merged(nodes)}
		check_fails(Saves.restore(level, refused), ERR_INVALID_DATA)
	check_fails(Saves.restore(level, null), ERR_INVALID_DATA, "Saves.capture")
	check_eq(level.health, 10)


func test_link_to_a_freed_node_is_saved_as_null():
	_node("Player").target = _node("Things/Guard")
	_node("Things/Guard").free()
	_reload()
	check_eq(_node("Player").target, null)


func test_level_of_format_1_is_restored_for_good():
	saves.directory = checkout().path_join("tests/save/fixtures/level_1")
	check_ok(Saves.restore(level, saves.load("level").data))
	var pooled := level.get_children().filter(Pools.is_active)
	check_eq([level.health, pooled.size(), pooled[0].health], [3, 1, 2])
	check(not level.has_node("Things/Coin"))
	check_eq([_node("Player").position, _node("Player").bag], [Vector2(4, 5), ["key"]])
	check_eq([_node("Player").target, _node("Things/Enemy").health], [_node("Things/Enemy"), 1])
	check_eq([_node("Player/Guard").tint, _node("Player/Guard/Shield").modulate.a], [7, 0.5])


func test_path_of_too_many_names_is_refused_wherever_it_stands():
	var long := "a/".repeat(50_000) + "a"
	for data in [
		{"nodes": {long: {}}},
		{"nodes": {"Player": {"home": long}}},
		{"nodes": {"Player": {"links": {"target": long}}}},
		{"nodes": {}, "removed": [long]},
	]:
		var restored := Saves.restore(level, data)
		check_eq(restored.error, ERR_INVALID_DATA)
		check("limit of 256 names" in restored.message, restored.message.left(200))
	check_eq(Saves.restore(level, {"nodes": {long.right(511): {}}}).data.size(), 1)


func test_parent_can_prepare_for_a_capture():
	_node("KitPersist").about_to_capture.connect(func(): level.health = 99)
	_reload()
	check_eq(level.health, 99)


func test_mistakes_are_reported():
	_node("KitPersist").properties = ["helth"]
	Saves.capture(level)
	check_eq([Saves.capture(null), Saves.restore(null, {})], [{}, null])
	check_errors(['no property "helth"', "root is null", "root is null"])


func _open_level():
	if level:
		level.free()
	level = LEVEL.instantiate()
	add_child(level)


## Takes the level through a file into a fresh instance.
func _reload():
	check_ok(saves.save("a", Saves.capture(level)))
	_open_level()
	var restored := Saves.restore(level, saves.load("a").data)
	check_ok(restored)
	check_eq(restored.data, PackedStringArray(), "skipped")


func _spawn(health: int) -> Node:
	var enemy := ENEMY.instantiate()
	_node("Things").add_child(enemy)
	enemy.health = health
	return enemy


func _node(path: String) -> Node:
	return level.get_node_or_null(path)

extends "pool_case.gd"
## The objects and containers in a pooled node's variables: its own are reset, the game's never.

const Stats := preload("stats.gd")


func test_own_objects_get_their_first_values_in_place():
	Probe.on_ready = func(node):
		var stats := Stats.new()
		node.anything = {"stats": stats, "again": [stats], "shape": CircleShape2D.new()}
	var pool := pool_of(probe())
	var node := pool.acquire()
	var id: int = node.anything.stats.get_instance_id()
	for use in 2:
		node.anything.stats.hurt(30)
		node.anything.stats.changed_by.connect(set_meta)
		node.anything.shape.radius = 99.0
		node.anything.again.clear()
		reuse(pool, node)
		check_eq([node.anything.stats.health, node.anything.stats.wounds], [100, []])
		check_eq([node.anything.again[0].get_instance_id(), node.anything.shape.radius], [id, 10.0])
		check(not node.anything.stats.changed_by.has_connections())


func test_data_of_the_game_keeps_its_changes_whatever_the_size_of_the_pool():
	for size in [1, 3]:
		var game := {"team": Stats.new(), "lists": [[], [], [], [], [], [], [], [], []], "made": 0}
		Probe.on_ready = func(node):
			# The first instance makes an object for all, and each takes a list that no other has.
			node.anything = [game.team, game.get_or_add("lazy", Stats.new()), game.lists[game.made]]
			game.made += 1
		var pool := pool_of(probe())
		await pool.prewarm(size).wait()
		for use in 4:
			var node := pool.acquire()
			node.anything[0].hurt(1)
			node.anything[1].hurt(1)
			node.anything[2].append(use)
			node.shared.append(use)
			pool.release(node)
			await frames(2)
		check_eq([game.team.health, game.lazy.health, Probe.registry.size()], [96, 96, 4])
		check_eq(game.lists.reduce(func(sum, list): return sum + list.size(), 0), 4)
		Probe.registry.clear()


func test_what_the_game_has_kept_is_not_taken_back():
	Probe.on_ready = func(node):
		node.anything = Stats.new()
		child_order_changed.connect(node.anything.hurt.bind(1))
	var pool := pool_of(probe())
	await pool.prewarm(2).wait()
	var nodes := [pool.acquire(), pool.acquire()]
	var inventory := [nodes[0].anything, nodes[1].targets]
	nodes[0].anything.health = 5
	nodes[0].anything = null
	pool.release_all()
	child_order_changed.emit()
	check_eq(inventory[0].health, 4, "the health of the kept object, which still hears")
	for i in 2:
		var node := pool.acquire()
		check(node.anything != inventory[0])
		node.targets.append(2)
	check(inventory[0].health <= 4 and inventory[1] == [1])


func test_resource_that_is_local_to_the_scene_is_reset_and_a_shared_one_is_not():
	var shader := Shader.new()
	shader.code = "shader_type canvas_item; uniform float flash = 0.0;"
	var own := ShaderMaterial.new()
	own.shader = shader
	own.resource_local_to_scene = true
	own.set_shader_parameter("flash", 0.25)
	var pool := pool_of(probe([make(Sprite2D.new(), {"material": own}), circle()]))
	var node := pool.acquire()
	node.first_child.material.set_shader_parameter("flash", 1.0)
	node.get_node("Shape").shape.radius = 50.0
	reuse(pool, node)
	check_eq(node.first_child.material.get_shader_parameter("flash"), 0.25)
	check_eq(node.get_node("Shape").shape.radius, 50.0)


func test_each_use_draws_other_numbers_unless_the_script_sets_the_seed():
	Probe.on_ready = func(node):
		node.anything = [RandomNumberGenerator.new(), RandomNumberGenerator.new()]
		node.anything[1].seed = 7
	var pool := pool_of(probe())
	var node := pool.acquire()
	var drawn := [{}, {}]
	for use in 5:
		for i in 2:
			drawn[i][node.anything[i].randi()] = true
		reuse(pool, node)
	check_eq([drawn[0].size(), drawn[1].size()], [5, 1])


func test_data_that_contains_itself_keeps_its_loops():
	Probe.on_ready = func(node):
		node.anything = {"exits": []}
		for i in 3:
			node.anything.exits.append({"exits": [node.anything]})
	var pool := pool_of(probe())
	var node := pool.acquire()
	node.anything.exits[1].exits.clear()
	node.anything.exits.pop_back()
	reuse(pool, node)
	check_eq(node.anything.exits.size(), 3)
	check(node.anything.exits.all(func(room): return is_same(room.exits[0], node.anything)))
	node.anything.clear()


func test_data_that_is_nested_very_deep_is_reset():
	Probe.on_ready = func(node):
		node.anything = [0]
		for i in 50_000:
			node.anything = [node.anything]
	var innermost := func(list):
		while list[0] is Array:
			list = list[0]
		return list
	var pool := pool_of(probe())
	var node := pool.acquire()
	innermost.call(node.anything)[0] = 1
	reuse(pool, node)
	check_eq(innermost.call(node.anything), [0])
	node.free()
	await frames(2)


func test_setters_that_depend_on_each_other_end_right_and_are_not_heard():
	var pool := pool_of(Gauge.new())
	var node := pool.acquire()
	node.most = 3
	node.amount = 1
	Gauge.heard = 0
	reuse(pool, node)
	check_eq([node.amount, node.most, Gauge.heard], [10, 10, 0])


class Gauge:
	extends Node
	signal changed
	static var heard := 0
	var amount := 10:
		set(value):
			amount = mini(value, most)
			changed.emit()
	var most := 10
	var target: Node
	var target_name: String:
		get:
			return target.name

	func _ready():
		changed.connect(func(): heard += 1)

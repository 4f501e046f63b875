extends "pool_case.gd"
## Random scenes and random uses, once with a pool and once with instantiate and queue_free, leave
## the same properties, signals and hits. FERROKIT_SEED gives other scenes.

const Actor := preload("actor.gd")
const Stats := preload("stats.gd")
const Inspection := preload("inspection.gd")

const SCENES := 24
const FRAMES := 45
const LANES := 3

var _random := RandomNumberGenerator.new()
var _reuses := 0


func before_each():
	var floor_shape := make(CollisionShape2D.new(), {"shape": WorldBoundaryShape2D.new()})
	place(StaticBody2D.new(), {"name": "Floor", "position": Vector2(0, 40)}, [floor_shape])


func after_each():
	Actor.events = null
	super()


func test_pooled_uses_are_like_new_instances():
	var first := OS.get_environment("FERROKIT_SEED").to_int() * SCENES
	var notes := ""
	for scene_seed in range(first, first + SCENES):
		var traces := await _both_traces(scene_seed, {"detach_idle": scene_seed % 4 == 3})
		check_eq(_first_difference(traces[0], traces[1]), "", "seed %d" % scene_seed)
		notes += str(traces[1].map(func(entry): return entry.keys()))
	check(_reuses > SCENES * 6, "only %d uses had a reused node" % _reuses)
	for kind in [
		"timeout", "body_entered", "sees the floor", "on floor true", ": poked", "tween ended"
	]:
		check(kind in notes, "no use had " + kind)


func test_the_comparison_notices_a_missing_reset():
	for scene_seed in 3:
		var traces := await _both_traces(scene_seed, {"reset_mode": KitPool.RESET_NONE})
		check(_first_difference(traces[0], traces[1]) != "")


func _both_traces(scene_seed: int, settings: Dictionary) -> Array:
	_random.seed = scene_seed
	var pool := pool_of(_random_scene(), settings)
	var instantiate := func(at): return place(pool.scene.instantiate(), {"position": at}, [])
	var acquire := func(at): return pool.acquire_with({"position": at})
	var expected := await _trace(scene_seed, instantiate, func(node): node.queue_free())
	var actual := await _trace(scene_seed, acquire, pool.release)
	pool.free()
	await frames(2)
	return [actual, expected]


func _first_difference(actual: Array, expected: Array) -> String:
	for i in mini(actual.size(), expected.size()):
		var found := Inspection.differences(actual[i], expected[i])
		if found:
			return "%s: %s" % [expected[i].get("what"), found]
	return "" if actual.size() == expected.size() else "the traces differ in length"


func _random_scene() -> Node:
	var nodes := [_random_node(6)]
	nodes[0].set_script(Actor)
	for i in _random.randi_range(2, 6):
		var node := make(_random_node(99), {"name": "Part%d" % i})
		if _random.randf() < 0.7:
			node.set_script(Actor)
		if _random.randf() < 0.3:
			node.add_to_group("first", true)
		# A body in a body would follow it a frame late, in an order that Godot does not promise.
		var parent: Node = nodes[0] if node is CollisionObject2D else _pick(nodes)
		if node is PhysicsBody2D and nodes[0] is PhysicsBody2D:
			node.free()
		else:
			parent.add_child(node)
			nodes.append(node)
	return nodes[0]


## The first six kinds can be roots. Bodies meet only the floor.
func _random_node(kinds: int) -> Node:
	var body := func(type): return make(type.new(), {"collision_layer": 0}, [circle()])
	var glow := CanvasItemMaterial.new()
	glow.resource_local_to_scene = true
	var makers := [
		func(): return Node2D.new(),
		func(): return make(Sprite2D.new(), {"material": glow}),
		func(): return make(body.call(Area2D), {"scale": Vector2(5, 5)}),
		body.bind(CharacterBody2D),
		body.bind(RigidBody2D),
		func(): return RayCast2D.new(),
		func(): return make(ShapeCast2D.new(), {"shape": CircleShape2D.new()}),
		func(): return make(Timer.new(), {"autostart": _random.randf() < 0.5, "wait_time": 0.06}),
		func(): return make(CPUParticles2D.new(), {"one_shot": true, "lifetime": 0.06}),
		func(): return animator(".:self_modulate:r", 1.0, 0.0, _random.randf() < 0.5),
		func(): return make(Label.new(), {"text": "first"}),
		func(): return Line2D.new(),
		func(): return Node.new(),
	]
	return _pick(makers.slice(0, kinds)).call()


func _trace(use_seed: int, spawn: Callable, despawn: Callable) -> Array:
	_random.seed = use_seed
	Actor.events = Stats.new() if Actor.events == null else Actor.events
	await frames(3)
	Actor.notes.clear()
	var trace := []
	var lanes := {}
	var seen := {}
	for frame in FRAMES:
		Actor.events.changed_by.emit(frame)
		trace.append({"what": "frame %d" % frame})
		for note in Actor.notes:
			trace[-1][note] = trace[-1].get(note, 0) + 1
		Actor.notes.clear()
		for lane in LANES:
			var ends := lanes.has(lane) and (_random.randf() < 0.2 or frame == FRAMES - 1)
			if lanes.has(lane) and (ends or _random.randf() < 0.4):
				_note_state(trace, lanes[lane], "frame %d" % frame)
				for i in 4:
					_do_something(_pick(lanes[lane]))
			if ends:
				_despawn(lanes[lane], despawn)
				lanes.erase(lane)
			if not lanes.has(lane) and frame < FRAMES - 1:
				var root: Node = spawn.call(Vector2(lane * 1000, _pick([0, -2000])))
				_reuses += int(seen.has(root))
				seen[root] = true
				lanes[lane] = [root] + root.find_children("*")
				for node in lanes[lane]:
					node.set("use", frame * LANES + lane)
				_note_state(trace, lanes[lane], "new in frame %d" % frame)
		await frames(1)
	# A random value can be one that the engine refuses, for a new node as for a pooled one.
	trace.append({"what": "the end", "errors": error_log.take().size()})
	return trace


## A queued node plays on until the frame ends, so both kinds are stopped here.
func _despawn(nodes: Array, despawn: Callable):
	var notes := Actor.notes.duplicate()
	despawn.call(nodes[0])
	if nodes[0].is_queued_for_deletion():
		nodes[0].free()
	Actor.notes = notes


func _note_state(trace: Array, nodes: Array, when: String):
	for node in nodes:
		var state := Inspection.describe(node)
		state.what = "%s, %s" % [when, node.get_class()]
		for getter in ["is_colliding", "is_on_floor", "get_time_left", "is_playing"]:
			if node.has_method(getter):
				state[getter] = node.call(getter)
		trace.append(state)


func _do_something(node: Node):
	var info: Dictionary = _pick(Inspection.changeable(node))
	var value = Inspection.other_value(node, info)
	var number := _random.randi_range(1, 9)
	var actions := [
		node.set.bind(info.name, value),
		node.set.bind(info.name, value),
		node.set_deferred.bind(info.name, value),
		node.set_meta.bind("mark", number),
		node.add_to_group.bind("burning"),
		node.set_physics_process.bind(false),
		func(): node.add_child(Node.new()),
		func(): Actor.events.changed_by.connect(_once(node, "set_meta", ["heard"])),
		_start_tween.bind(node),
		_start_own_kind.bind(node),
		_start_own_kind.bind(node),
	]
	if node is Actor:
		actions.append_array(
			[
				node.stats.hurt.bind(number),
				func(): node.bag.coins.append(number),
				func(): node.trail.append(Vector2.ZERO),
				func(): node.stats = Stats.new(),
				func(): node.shield = number,
				func(): node.poked.connect(func(): Actor.notes.append("a handler of one use")),
			]
		)
	_pick(actions).call()


## A handler of the node's that is not yet connected to the events.
func _once(node: Node, method: String, arguments: Array) -> Callable:
	var handler := Callable(node, method).bindv(arguments + [true]).unbind(1)
	if Actor.events.changed_by.is_connected(handler):
		Actor.events.changed_by.disconnect(handler)
	return handler


func _start_tween(node: Node):
	var tween := node.create_tween().set_pause_mode(_random.randi_range(0, 2))
	tween.tween_property(node, "process_physics_priority", 0, 0.1)
	tween.tween_callback(node.set_meta.bind("tweened", true))
	tween.tween_callback(func(): Actor.notes.append("a tween ended"))


func _start_own_kind(node: Node):
	if node is RigidBody2D:
		node.apply_central_force(Vector2(5000, -5000))
		node.apply_torque(900.0)
	elif node is PhysicsBody2D:
		node.add_collision_exception_with($Floor)
	elif node is Timer:
		node.start(0.03)
	elif node is AnimationPlayer:
		node.play("go", -1, 3.0)
	elif node is Sprite2D:
		node.material.blend_mode = CanvasItemMaterial.BLEND_MODE_ADD
	else:
		node.remove_from_group("first")


func _pick(choices: Array):
	return choices[_random.randi() % choices.size()]

extends "pool_case.gd"
## A reused node and a new instance, given the same inputs, give the same positions and signals.

const Projectile := preload("projectile.gd")


func test_reused_area_behaves_like_a_new_one():
	await _compare(Area2D)


func test_reused_rigid_body_behaves_like_a_new_one():
	await _compare(RigidBody2D)


func test_reused_character_behaves_like_a_new_one():
	await _compare(CharacterBody2D)


func test_the_comparison_notices_a_missing_reset():
	var pool := _pool(Area2D, {"reset_mode": KitPool.RESET_NONE})
	var first := await _trace(pool.acquire, pool.release, 1)
	check(first != await _trace(pool.acquire, pool.release, 1))


func _compare(type):
	place(StaticBody2D.new(), {"name": "Wall", "position": Vector2(400, 0)}, [circle(250)])
	var touches := 0
	for settings in [{}, {"detach_idle": true}]:
		var pool := _pool(type, settings)
		var instantiate := func(): return place(pool.scene.instantiate(), {}, [])
		for input_seed in 5:
			var expected := await _trace(instantiate, func(node): node.free(), input_seed)
			var actual := await _trace(pool.acquire, pool.release, input_seed)
			check_eq(actual.size(), expected.size(), "length of the trace")
			for i in mini(actual.size(), expected.size()):
				if not check_eq(actual[i], expected[i], "%s, seed %d" % [settings, input_seed]):
					break
			touches += int("touched" in "".join(actual))
		check_eq(pool.idle_count(), 1)
	check(touches >= 6, "too few of the runs hit the wall")


func _pool(type, settings: Dictionary) -> KitPool:
	var children := [
		circle(),
		make(Area2D.new(), {"name": "Sensor"}, [circle(30)]),
		make(Timer.new(), {"autostart": true, "wait_time": 0.31}),
		make(Sprite2D.new(), {"name": "Sprite"}),
		animator("Sprite:position", Vector2.ZERO, Vector2(60, 0)),
	]
	var properties := {"script": Projectile, "contact_monitor": true, "max_contacts_reported": 2}
	properties.gravity_scale = 0.05
	return pool_of(make(type.new(), properties, children), settings)


## Runs one use with seeded inputs, and cuts it short at a seeded moment.
func _trace(spawn: Callable, despawn: Callable, input_seed: int) -> Array:
	var random := RandomNumberGenerator.new()
	random.seed = input_seed
	await physics_frames(3)
	await frames(1)
	var trace := []
	var node: Node2D = spawn.call()
	node.position = Vector2(random.randf_range(0, 60), random.randf_range(-40, 40))
	node.direction = Vector2(200, 0).rotated(random.randf_range(-0.3, 0.3))
	node.noted.connect(func(what): trace.append(what))
	for frame in random.randi_range(30, 80):
		await frames(1)
		var sprite: Vector2 = node.get_node("Sprite").position
		trace.append("%.2v %.2f %.2v %s" % [node.position, node.rotation, sprite, node.modulate])
	despawn.call(node)
	return trace

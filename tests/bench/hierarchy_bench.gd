extends "world_case.gd"
## Parents with children, and entities that are disabled.

const TICK := 1.0 / 60.0
const OFFSETS: Array[Vector2] = [Vector2(8, 0), Vector2(-4, 7), Vector2(-4, -7)]


class Fleet:
	extends Node2D
	var ships: Array[Node2D] = []
	var velocities := PackedVector2Array()

	func _physics_process(delta: float):
		for i in ships.size():
			ships[i].position += velocities[i] * delta


## A prefab of these components, with a sprite child at each offset.
func family(components: Array, offsets: Array) -> KitPrefab:
	var children := offsets.map(
		func(offset):
			var place = make(KitTransform2D, {position = offset})
			return make(KitPrefab, {components = [place, sprite()]})
	)
	return make(KitPrefab, {components = components, children = children})


## The median time of a step, over runs of 20.
func step_ms(world: KitWorld2D) -> float:
	var twenty_steps := func():
		for i in 20:
			world.step(TICK)
	return median_ms(twenty_steps) / 20.0


## Whole frames, in which the world and the nodes also get their sprites ready to be drawn.
func bench_moving_parents():
	var places := grid(10000, 100, 6.0)
	var velocities := grid(10000, 100, 0.5)
	var world := new_world()
	var parents := world.spawn_batch([family([KitMotion2D.new()], OFFSETS)], places)
	parents.write(KitMotion2D, "velocity", velocities)
	var ours := await frames_of(world, 200)

	var fleet = make(Fleet, {velocities = velocities})
	for place in places:
		var ship = make(Node2D, {position = place})
		for offset in OFFSETS:
			ship.add_child(make(Sprite2D, {texture = texture, position = offset}))
		fleet.ships.append(ship)
		fleet.add_child(ship)
	add_child(fleet)
	var work := "10,000 moving parents with three sprite children each, against nodes"
	report_faster(work, ours, await frames_of(fleet, 60), 10)


## 10,000 parents with ten children each. They have a mover either way, with or without a velocity.
func bench_resting_parents():
	var world := new_world({auto_step = false})
	var prefab := family([KitMotion2D.new()], Array(grid(10, 5, 4.0)))
	var parents := world.spawn_batch([prefab], grid(10000, 100, 30.0))
	var resting := step_ms(world)
	parents.fill(KitMotion2D, "velocity", Vector2(30, 10))
	var work := "a step of 100,000 children whose parents stand still, against moving"
	report_cost(work, resting, step_ms(world), 0.05)


## A fifth each are movers, bodies, sensors, characters and animated sprites. All have run before.
func bench_disabled_entities():
	var world := new_world({auto_step = false, gravity = Vector2.ZERO})
	world.collision_started.connect(func(_contact): pass)
	var empty := step_ms(world)
	var circle = make(KitCircleCollider2D, {radius = 1.0})
	var kinds := [
		[make(KitMotion2D, {velocity = Vector2.ONE, hit_radius = 1.0, lifetime = 9.0})],
		[KitRigidBody2D.new(), circle],
		[make(KitCircleCollider2D, {radius = 1.0, sensor = true})],
		[KitCharacter2D.new(), circle],
		[make(KitSprite2D, {texture = texture, hframes = 4, fps = 10.0})],
	]
	var places := grid(100000, 400, 10.0)
	for i in kinds.size():
		world.spawn_batch(kinds[i], places.slice(i * 20000, (i + 1) * 20000))
	world.step(TICK)
	var entities := world.query([]).entities()
	var start := Time.get_ticks_usec()
	for entity in entities:
		entity.enabled = false
	report_figure("disabling 100,000 entities one by one", (Time.get_ticks_usec() - start) / 1000.0)
	world.step(TICK)
	var work := "a step of 100,000 disabled entities, against an empty world"
	report_growth(work, step_ms(world), empty, 0.05, "ms")

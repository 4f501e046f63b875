extends "world_case.gd"
## Rigid bodies against Godot's nodes and against Rapier alone. No body may sleep, each has a
## sprite, and a figure is the mean of 180 whole frames.

const FRAMES := 180
const SIZE := 16.0
const WALLS: Array[Rect2] = [
	Rect2(-1100, 0, 2200, 100), Rect2(-1100, -3000, 100, 3000), Rect2(1000, -3000, 100, 3000)
]


func pyramid() -> PackedVector2Array:
	var points := PackedVector2Array()
	for row in 100:
		for column in 100 - row:
			points.append(Vector2(column - (99 - row) * 0.5, -row - 0.5) * SIZE)
	return points


## Builds the scene [param scale] times, side by side.
func fill(world: KitWorld2D, is_round: bool, positions: PackedVector2Array, scale := 1) -> KitQuery:
	var all := PackedVector2Array()
	for copy in scale:
		var shift := Vector2(2400 * copy, 0)
		for wall in WALLS:
			world.spawn([make(KitBoxCollider2D, {size = wall.size})], wall.get_center() + shift)
		all.append_array(Transform2D(0, shift) * positions)
	var circle = make(KitCircleCollider2D, {radius = SIZE / 2})
	var collider = circle if is_round else make(KitBoxCollider2D, {size = Vector2.ONE * SIZE})
	return world.spawn_batch([make(KitRigidBody2D, {can_sleep = false}), collider, sprite()], all)


func with_nodes(is_round: bool, positions: PackedVector2Array) -> float:
	var level := new_level()
	for wall in WALLS:
		var body := body_node(make(RectangleShape2D, {size = wall.size}), StaticBody2D)
		body.position = wall.get_center()
		level.add_child(body)
	var circle = make(CircleShape2D, {radius = SIZE / 2})
	var shape = circle if is_round else make(RectangleShape2D, {size = Vector2.ONE * SIZE})
	for position in positions:
		var body := body_node(shape)
		body.position = position
		body.can_sleep = false
		level.add_child(body)
	return await frames_of(level, FRAMES)


## Runs rust/world/examples/bare_rapier.rs on the same scene.
func with_rapier(is_round: bool, positions: PackedVector2Array, threads: int) -> float:
	var scene := FileAccess.open("user://scene.txt", FileAccess.WRITE)
	for wall in WALLS:
		var centre := wall.get_center()
		scene.store_line("wall %f %f %f %f" % [centre.x, centre.y, wall.size.x, wall.size.y])
	for it in positions:
		scene.store_line("%s %f %f %f %f" % ["ball" if is_round else "box", it.x, it.y, SIZE, SIZE])
	scene.close()
	var program := OS.get_environment("FERROKIT_ARTIFACTS").path_join("examples/bare_rapier")
	var output := []
	check(OS.execute(program, [scene.get_path_absolute(), threads, FRAMES], output) == 0)
	return float(output[0])


## Ferrokit and Rapier take turns five times, and the best run of each counts.
func compare(work: String, is_round: bool, positions: PackedVector2Array):
	var threads := mini(OS.get_processor_count(), 8)
	var ours := INF
	var rapier := INF
	for turn in 5:
		var world := new_world({threads = threads})
		var bodies := fill(world, is_round, positions)
		ours = minf(ours, await frame_ms(FRAMES))
		var top := bodies.entities()[-1].transform.position
		# Rapier's contacts are soft, so a pyramid that stands still settles by 5% of its height.
		var stands := top.distance_to(positions[-1]) < positions[-1].length() * 0.06
		check(is_round or stands, "the top box is at %s" % top)
		world.free()
		rapier = minf(rapier, with_rapier(is_round, positions, threads))
	report_faster(work + ", against RigidBody2D", ours, await with_nodes(is_round, positions), 7)
	report_cost(work + ", against bare Rapier on %d threads" % threads, ours, rapier, 1.15)


func bench_circles_piling_up():
	await compare("5,000 circles piling up", true, grid(5000, 100, SIZE + 2))


func bench_pyramid():
	await compare("a pyramid of 5,050 boxes", false, pyramid())


## Stacks of five boxes that came to rest by themselves.
func step_asleep(scale: int) -> float:
	var world := new_world({auto_step = false})
	var positions := PackedVector2Array()
	for copy in scale:
		var ground := Vector2(0, 50 + 400 * copy)
		world.spawn([make(KitBoxCollider2D, {size = Vector2(420000, 100)})], ground)
		for i in 50000:
			var place := Vector2(i % 10000 * 40 - 200000, -floori(i / 10000.0) * 20 - 60)
			positions.append(ground + place)
	world.spawn_batch([KitRigidBody2D.new(), KitBoxCollider2D.new(), sprite()], positions)
	for i in 120:
		world.step(1.0 / 60)
	check(world.awake_count() == 0, "%d are awake" % world.awake_count())
	return median_ms(world.step.bind(1.0 / 60), 61)


func settled_pile(count: int, scale := 1) -> KitWorld2D:
	var world := new_world({auto_step = false})
	fill(world, true, grid(count, 100, SIZE + 2), scale)
	for i in 120:
		world.step(1.0 / 60)
	return world


func bench_sleeping_bodies():
	var baseline := median_ms(settled_pile(5000).step.bind(1.0 / 60), 61)
	var work := "a step with 50,000 sleeping bodies, against 5,000 awake"
	report_cost(work, step_asleep(1), baseline, 0.05)


## The time of dropping the snapshot is counted too.
func roll_back_in(world: KitWorld2D) -> float:
	return median_ms(func(): world.restore(world.snapshot()), 51)


func roll_back(scale: int) -> float:
	return roll_back_in(settled_pile(1000, scale))


func bench_snapshot_and_restore():
	var world := settled_pile(1000)
	var step := median_ms.bind(world.step.bind(1.0 / 60), 51)
	var best := await best_of(9, roll_back_in.bind(world), step)
	report_cost("snapshot plus restore of 1,000 awake bodies, against a step", best[0], best[1], 2)


func spawn_batch(scale: int) -> float:
	var positions := grid(10000 * scale, 100, SIZE + 2)
	var components := [KitRigidBody2D.new(), KitCircleCollider2D.new(), sprite()]
	var world := new_world()
	var time := median_ms(world.spawn_batch.bind(components, positions), 1)
	world.free()
	return time


func instantiate_bodies(scene: PackedScene) -> float:
	var positions := grid(10000, 100, SIZE + 2)
	var level := new_level()
	var instantiate := func():
		for position in positions:
			var body: Node2D = scene.instantiate()
			body.position = position
			level.add_child(body)
	var time := median_ms(instantiate, 1)
	level.free()
	return time


## Until the calls return: neither side has stepped yet.
func bench_spawn_batch():
	var template := body_node(CircleShape2D.new())
	var scene := PackedScene.new()
	scene.pack(template)
	template.free()
	var best := await best_of(5, spawn_batch.bind(1), instantiate_bodies.bind(scene))
	report_faster("spawn_batch of 10,000 bodies, against instantiating", best[0], best[1], 10)


## A million times in typed GDScript, on a rigid body's transform and on a node in the tree.
func bench_proxy_position():
	var entity := new_world().spawn([KitRigidBody2D.new(), KitCircleCollider2D.new(), sprite()])
	var proxy: KitTransform2D = entity.transform
	var node := new_level()
	var on_proxy := func():
		for i in 1000000:
			proxy.position += Vector2(0.01, 0)
	var on_node := func():
		for i in 1000000:
			node.position += Vector2(0.01, 0)
	var best := await best_of(9, median_ms.bind(on_proxy, 1), median_ms.bind(on_node, 1))
	report_cost("proxy.position += d, against a Node2D", best[0], best[1], 1.5, "ns")


func simulate(scale: int, scene: String) -> float:
	var world := new_world()
	var is_round := scene == "circles"
	fill(world, is_round, grid(5000, 100, SIZE + 2) if is_round else pyramid(), scale)
	return await frames_of(world, FRAMES)


func bench_tenfold():
	report_tenfold("the circles", simulate, ["circles"])
	report_tenfold("the pyramids", simulate, ["pyramids"])
	report_tenfold("the sleeping bodies", step_asleep)
	report_tenfold("the bodies in a snapshot", roll_back)
	report_tenfold("the bodies in a batch", spawn_batch)

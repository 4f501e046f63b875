extends "world_case.gd"
## KitPathFollow2D against PathFollow2D.


func line(length: float) -> Curve2D:
	var curve := Curve2D.new()
	curve.add_point(Vector2.ZERO)
	curve.add_point(Vector2(length, 0))
	return curve


func random_curve(dice: RandomNumberGenerator) -> Curve2D:
	var curve = make(Curve2D, {bake_interval = [5.0, 1.0, 40.0][dice.randi() % 3]})
	var vector := func(reach: float):
		return Vector2(dice.randf_range(-reach, reach), dice.randf_range(-reach, reach))
	for i in dice.randi_range(2, 6):
		var reach := 80.0 * (dice.randi() % 2)
		curve.add_point(vector.call(400), vector.call(reach), vector.call(reach))
	return curve


func test_random_followers_are_where_path_follow_nodes_are():
	var dice := RandomNumberGenerator.new()
	dice.seed = 1 + int(OS.get_environment("FERROKIT_SEED"))
	for turn in 40:
		var path = make(Path2D, {curve = random_curve(dice), position = Vector2(turn, 7)})
		var shared := {
			loop = dice.randf() < 0.5,
			rotates = dice.randf() < 0.7,
			cubic_interp = dice.randf() < 0.7,
			h_offset = dice.randf_range(-9, 9),
			v_offset = dice.randf_range(-9, 9),
		}
		var node = make(PathFollow2D, shared)
		path.add_child(node)
		add_child(path)
		var speed := dice.randf_range(-2000, 6000)
		var own := {curve = path.curve, curve_offset = path.position, speed = speed}
		var entity := world.spawn([make(KitPathFollow2D, shared.merged(own))])
		var follow: KitPathFollow2D = entity.get_component(KitPathFollow2D)
		var worst := Vector3.ZERO
		for step in 50:
			node.progress += speed * TICK
			steps()
			var errors := Vector3(
				entity.transform.position.distance_to(node.global_position),
				absf(angle_difference(entity.transform.rotation, node.rotation)),
				absf(follow.get_progress_ratio() - node.progress_ratio)
			)
			worst = worst.max(errors)
		check(worst.x < 0.05 and worst.y < 0.002 and worst.z < 1e-4, "turn %d: %s" % [turn, worst])
		path.free()
		entity.despawn()


func test_followers_follow_an_edit_of_their_curve():
	var curve := line(100)
	var entity := world.spawn([make(KitPathFollow2D, {curve = curve, speed = 60.0})])
	steps(30)
	curve.set_point_position(1, Vector2(0, 100))
	steps(30)
	check(entity.transform.position.distance_to(Vector2(0, 60)) < 0.1)


func test_path_finished_comes_once_and_its_handler_may_despawn_and_spawn():
	var follow = make(KitPathFollow2D, {curve = line(10), loop = false})
	var entities := [world.spawn([follow]), world.spawn([follow]), world.spawn([follow])]
	var heard := []
	var on_finished := func(entity: KitEntity):
		heard.append(entity)
		if entity == entities[0]:
			entities[1].despawn()
			entities.append(world.spawn([follow]))
	world.path_finished.connect(on_finished)
	steps(30)
	check_eq(heard, [entities[0], entities[2], entities[3]])


func test_query_slows_followers_without_a_loop():
	var follow = make(KitPathFollow2D, {curve = line(1000), speed = 60.0})
	var creeps := world.spawn_batch([follow], PackedVector2Array([Vector2.ZERO, Vector2.ONE]))
	creeps.fill(KitPathFollow2D, &"speed_scale", 0.5)
	steps(60)
	for progress: float in creeps.read(KitPathFollow2D, &"progress"):
		check_near(progress, 30.0, 0.01)


func test_follower_goes_on_from_a_snapshot_and_a_scene_file():
	var follow = make(KitPathFollow2D, {curve = line(1000), speed = 60.0, loop = false})
	follow.curve.take_over_path("res://generated/line.tres")
	world.spawn([follow]).name = "creep"
	steps(30)
	var snapshot := world.snapshot()
	var path := "user://creeps.yaml"
	check(world.save_scene(path).ok)
	steps(30)
	check(world.restore(snapshot))
	steps(60)
	check_near(world.find_by_name("creep").transform.position.x, 90.0, 0.1)
	check(world.load_scene(path).ok)
	steps(30)
	check_near(world.find_by_name("creep").transform.position.x, 60.0, 0.1)


func test_child_is_on_its_parents_curve_after_a_load():
	var follow = make(KitPathFollow2D, {curve = line(1000), progress = 40.0})
	world.spawn([], Vector2(0, 300)).spawn_child([follow]).name = "drone"
	check(world.from_data(world.to_data()).ok)
	check(world.find_by_name("drone").transform.position.distance_to(Vector2(40, 300)) < 0.1)

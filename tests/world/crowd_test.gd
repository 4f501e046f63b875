extends "level_case.gd"
## Movers among tiles and nodes, steering and flow fields.

const MAZE := [
	"###########",
	"#   #     #",
	"# # # ### #",
	"# #   #   #",
	"# ##### ###",
	"#     #   #",
	"###########",
]


func mover(properties := {}) -> KitMotion2D:
	var motion = {hit_radius = 3.0, solid_mask = 1, collision_layer = 2, collision_mask = 0}
	return make(KitMotion2D, motion.merged(properties, true))


func follower(target: KitEntity) -> KitSteering2D:
	return make(KitSteering2D, {mode = KitSteering2D.FOLLOW_FIELD, target = target})


func place_of(x: int, y: int) -> Vector2:
	return layer.map_to_local(Vector2i(x, y))


func is_in_tile(point: Vector2) -> bool:
	return layer.get_cell_source_id(layer.local_to_map(point)) >= 0


func test_bullets_bounce_as_a_character_body_that_bounces_by_script():
	build(
		[
			"############",
			"#          #",
			"#     /#   #",
			"#  ##      #",
			"#L        /#",
			"############"
		]
	)
	var dice := RandomNumberGenerator.new()
	dice.seed = 3
	await physics_frames(2)
	var agreeing := 0
	for i in 40:
		var start := Vector2(dice.randf_range(24, 160), 24)
		var velocity := Vector2.from_angle(dice.randf() * TAU) * 200
		var motion := mover({velocity = velocity, on_solid = KitMotion2D.BOUNCE})
		var bullet := world.spawn([motion], start)
		steps(20)
		var body = make(CharacterBody2D, {position = start, safe_margin = 0.001})
		body.add_child(make(CollisionShape2D, {shape = make(CircleShape2D, {radius = 3.0})}))
		add_child(body)
		for step in 20:
			var bump: KinematicCollision2D = body.move_and_collide(velocity * TICK)
			while bump:
				velocity = velocity.bounce(bump.get_normal())
				bump = body.move_and_collide(bump.get_remainder().bounce(bump.get_normal()))
		agreeing += int(body.position.distance_to(bullet.transform.position) < 1.5)
		body.free()
	# A corner magnifies the difference in where the two stop, and Godot also meets the seams.
	check(agreeing >= 34, "%d of 40 agree" % agreeing)


func test_horde_follows_through_a_maze_that_is_dug_and_never_enters_a_tile():
	build(MAZE)
	var goal := world.spawn([KitFlowField2D.new()], place_of(9, 5))
	var places := PackedVector2Array()
	places.resize(12)
	places.fill(place_of(5, 5))
	var horde := world.spawn_batch([mover({separation_radius = 3.0}), follower(goal)], places)
	var inside := 0
	for step in 160:
		if step == 15:
			check(horde.read(KitTransform2D, &"position")[0].x < 80, "it sets out the long way")
			layer.erase_cell(Vector2i(6, 5))
		steps()
		inside += Array(horde.read(KitTransform2D, &"position")).filter(is_in_tile).size()
	check_eq(inside, 0)
	for entity in horde:
		check(entity.get_component(KitSteering2D).is_target_reached())
		check(entity.transform.position.x > 100)


func test_tile_that_is_set_on_a_mover_puts_it_beside_itself():
	build(["#    ", "#    "])
	var entity := world.spawn([mover()], Vector2(35, 8))
	steps()
	layer.set_cell(Vector2i(2, 0), 0, TILES["#"])
	steps()
	check(entity.transform.position.distance_to(Vector2(29, 8)) < 0.05)


func test_one_way_tiles_hold_a_mover_that_has_jumped_through():
	build(["", "", "--------"])
	var jumper := mover({velocity = Vector2(20, -400), acceleration = Vector2(0, 980)})
	var entity := world.spawn([jumper], Vector2(20, 80))
	steps(60)
	check(entity.transform.position.distance_to(Vector2(40, 29)) < 0.05)


func test_mirrored_nodes_stop_and_push_movers():
	var level := Node2D.new()
	var paddle = make(AnimatableBody2D, {sync_to_physics = false})
	var wall = make(StaticBody2D, {position = Vector2(0, 100)})
	for body: Node in [paddle, wall]:
		var box = make(RectangleShape2D, {size = Vector2(2, 60)})
		body.add_child(make(CollisionShape2D, {shape = box}))
		level.add_child(body)
	level.add_child(KitNodeColliders2D.new())
	world.add_child(level)
	var pushed := world.spawn([mover()], Vector2(30, 0))
	var stopped := world.spawn([mover({velocity = Vector2(-1e5, 0)})], Vector2(500, 100))
	for i in 10:
		steps()
		paddle.position.x += 20
	check_near(pushed.transform.position.x, 184.0, 0.1)
	check_near(stopped.transform.position.x, 4.0, 0.1)


func test_bullet_that_a_wall_despawns_reports_it_first():
	build(["   #"])
	var heard := []
	world.collision_started.connect(
		func(contact): heard.append([contact.point.round(), contact.entity.is_alive()])
	)
	var shot := {velocity = Vector2(9000, 0), on_solid = KitMotion2D.DESPAWN, collision_mask = 1}
	var bullet := world.spawn([mover(shot)], Vector2(0, 8))
	steps()
	check_eq(heard, [[Vector2(48, 8), true]])
	check(not bullet.is_alive())


func test_piercing_bullet_counts_tiles_once_across_chunks():
	build(["#".repeat(40)])
	var shot := {velocity = Vector2(600, 0), solid_mask = 0, collision_mask = 1, max_hits = 3}
	var bullet := world.spawn([mover(shot)], Vector2(-20, 8))
	steps(80)
	check_eq(bullet.get_component(KitMotion2D).max_hits, 2)


func test_chase_replays_from_a_snapshot_and_goes_on_from_a_scene_file():
	build(MAZE)
	var goal := world.spawn([KitFlowField2D.new()], place_of(9, 5))
	goal.name = "goal"
	world.spawn([mover(), follower(goal)], place_of(5, 1)).name = "chaser"
	steps(10)
	var bytes := world.snapshot().to_bytes()
	var data := world.to_data()
	steps(30)
	var checksum := world.checksum()
	check(world.restore(KitSnapshot.from_bytes(bytes)))
	steps(30)
	check_eq(world.checksum(), checksum)

	check(world.from_data(data).ok)
	steps(120)
	var steering: KitSteering2D = world.find_by_name("chaser").get_component(KitSteering2D)
	check_eq(steering.target, world.find_by_name("goal"))
	check(steering.is_target_reached())


func test_shot_whose_target_is_gone_still_flies_on_after_a_load():
	var prey := world.spawn([], Vector2(30, 0))
	var homing := {target = prey, on_target_lost = KitSteering2D.TARGET_LOST_KEEP_GOING}
	world.spawn([KitMotion2D.new(), make(KitSteering2D, homing)]).name = "shot"
	steps(10)
	prey.despawn()
	steps()
	check(world.from_data(world.to_data()).ok)
	steps(60)
	check(world.find_by_name("shot").transform.position.x > 100)


func test_bad_values_are_refused():
	var motion := KitMotion2D.new()
	motion.max_hits = -1
	check_error("max_hits")
	var field := KitFlowField2D.new()
	field.cell_size = 0
	check_error("cell_size")
	check_eq([motion.max_hits, field.cell_size], [0, 16.0])

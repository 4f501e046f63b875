extends "level_case.gd"

const LEVEL := [
	"                              #",
	"                  ---         #",
	"      /##L                    #",
	"     /####L                   #",
	"###############################",
]


class Runner:
	extends KitBehaviour

	func _on_update(_delta):
		var own = entity.get_component(KitCharacter2D)
		own.velocity = Vector2(100, 0)
		own.move_and_slide()


func test_walks_over_slopes_and_seams_up_to_the_wall():
	build(LEVEL)
	for is_round in [false, true]:
		enter(Vector2(20, 64), is_round)
		check(walk(150, 150), "it neither took off nor snagged")
		walk(150, 90)
		check(character.is_on_wall() and character.is_on_floor(), "it is in the corner")
		check_eq(character.get_wall_normal(), Vector2.LEFT)
		check_eq(character.get_wall_entity(), tiles.entity)
		check_near(player.transform.position, Vector2(474, 64), 0.2)
		check(walk(-400, 68), "it ran back")
		check(player.transform.position.x < 70, "it is over the hill")
		player.despawn()


func test_tells_the_slope_that_it_stands_on():
	build(LEVEL)
	enter(Vector2(90, 48))
	var start := player.transform.position
	check(walk(0, 30), "it stands")
	check_near(player.transform.position, start, 0.01)
	check_near(character.get_floor_normal(), Vector2(-1, -1).normalized(), 0.001)
	check_near(character.get_floor_angle(), PI / 4, 0.001)


func test_jumps_through_a_one_way_tile_and_drops_back():
	build(LEVEL)
	enter(Vector2(312, 64))
	character.velocity.y = -380
	walk(0, 60)
	check_near(player.transform.position.y, 16.0, 0.1)
	check(walk(60, 10), "the ledge has no seam")
	player.transform.position.y += 1
	walk(0, 40)
	check_near(player.transform.position.y, 64.0, 0.1)


func test_bumps_its_head():
	build(["###", "", "", "###"])
	enter(Vector2(24, 48))
	character.velocity.y = -2000
	check(character.move_and_slide(), "it met something")
	check(character.is_on_ceiling() and not character.is_on_floor(), "it is at the ceiling")
	check_eq([character.velocity, character.get_ceiling_entity()], [Vector2.ZERO, tiles.entity])


func test_is_on_a_wall_only_while_it_is_off_the_floor():
	build(LEVEL)
	enter(Vector2(470, 64))
	walk(150, 5)
	check(not character.is_on_wall_only(), "in the corner")
	character.velocity = Vector2(150, -120)
	character.move_and_slide()
	check(character.is_on_wall_only(), "in the air")
	check_near(character.get_real_velocity(), Vector2(0, -120), 0.5)


func test_slope_past_the_greatest_floor_angle_is_a_wall():
	build(LEVEL)
	enter(Vector2(20, 64))
	character.floor_max_angle = deg_to_rad(30)
	walk(150, 60)
	check(character.is_on_wall(), "the slope stops it")
	check_near(player.transform.position, Vector2(74, 64), 0.5)


func test_slanted_ceiling_deflects_it_unless_told_to_stop_it():
	world.spawn([make(KitBoxCollider2D, {size = Vector2(400, 2), rotation = 0.3})], Vector2(0, -40))
	ground(0.0)
	for slides in [true, false]:
		enter(Vector2.ZERO)
		character.slide_on_ceiling = slides
		character.velocity.y = -2000
		character.move_and_slide()
		check(character.is_on_ceiling())
		check_eq(player.transform.position.x < -1.0, slides)
		player.despawn()


func test_keeps_at_least_half_its_safe_margin():
	ground(0.0)
	enter(Vector2(0, -20))
	character.safe_margin = 2.0
	walk(0, 30)
	check_near(player.transform.position.y, -1.5, 0.51)


func test_moving_platform_carries_it():
	var body = make(KitRigidBody2D, {body_type = KitRigidBody2D.KINEMATIC})
	var platform := world.spawn([body, KitBoxCollider2D.new()], Vector2(0, 10))
	enter(Vector2.ZERO)
	platform.get_component(KitRigidBody2D).linear_velocity = Vector2(90, 200)
	check(walk(0, 60), "it stayed on")
	check_near(player.transform.position, Vector2(90, 200), 0.2)
	check_near(character.get_platform_velocity(), Vector2(90, 200), 0.1)
	check_eq(character.get_floor_entity(), platform)
	platform.despawn()
	check_eq(character.get_floor_entity(), null)
	check(not walk(0, 1), "it falls")


func test_trips_a_sensor():
	build(LEVEL)
	enter(Vector2(200, 64))
	var coin := world.spawn([make(KitCircleCollider2D, {sensor = true})], Vector2(240, 50))
	var met := []
	world.collision_started.connect(func(contact): met.append([contact.entity, contact.other]))
	walk(100, 60)
	check_eq(met.filter(func(pair): return tiles.entity not in pair), [[coin, player]])


func test_behaviour_moves_it_by_the_length_of_the_running_step():
	var runner := world.spawn([KitCharacter2D.new(), KitBoxCollider2D.new(), Runner.new()])
	world.step(0.25)
	check_near(runner.transform.position, Vector2(25, 0), 0.001)


func test_node_moves_it_by_the_length_of_the_physics_tick():
	enter(Vector2.ZERO)
	world.auto_step = true
	Engine.time_scale = 0.5
	await physics_frames(2)
	var start := player.transform.position
	character.velocity = Vector2(120, 0)
	character.move_and_slide()
	Engine.time_scale = 1.0
	check_near(player.transform.position - start, Vector2(1, 0), 0.001)


func test_move_and_collide_stops_without_sliding():
	var floor_entity := ground(0)
	enter(Vector2(0, -200))
	var start := player.transform.position
	check_eq(character.move_and_collide(Vector2(400, 400), true), floor_entity)
	check_eq(player.transform.position, start)
	check_eq(character.move_and_collide(Vector2(400, 400)), floor_entity)
	check_near(player.transform.position, Vector2(-start.y, 0), 0.2)
	check(not character.is_on_floor(), "only a slide or a snap finds floors")
	character.apply_floor_snap()
	check(character.is_on_floor(), "it snapped")


func test_restore_repeats_a_run():
	build(LEVEL)
	enter(Vector2(60, 64))
	var snapshot := world.snapshot()
	var checksums := []
	for i in 2:
		check(character.is_on_floor(), "it starts on the floor")
		walk(150, 20)
		character.velocity.y = -300
		walk(150, 20)
		checksums.append(world.checksum())
		world.restore(KitSnapshot.from_bytes(snapshot.to_bytes()))
	check_eq(checksums[0], checksums[1])

extends "world_case.gd"

const Spy := preload("spy.gd")

var heard := []


func listen():
	world.collision_started.connect(func(contact): heard.append(["started", contact]))
	world.collision_ended.connect(func(contact): heard.append(["ended", contact]))


func phases() -> Array:
	return heard.map(func(event): return event[0])


func test_a_ball_falls_as_in_the_textbook():
	var entity := ball()
	steps(60)
	check_near(entity.transform.position.y, 490.0, 2.5)
	check_near(entity.get_component(KitRigidBody2D).linear_velocity.y, 980.0, 0.1)


func test_a_contact_names_both_sides_and_how_they_met():
	listen()
	var floor := ground()
	var entity := ball(Vector2(7, 0))
	steps(60)
	check_eq(phases(), ["started"])
	var contact: KitContact2D = heard[0][1]
	check(contact.entity == entity and contact.other == floor)
	check(contact.collider == entity.get_component(KitCollider2D))
	check(contact.other_collider == floor.get_component(KitCollider2D))
	check_near(contact.point, Vector2(7, 100), 3.0)
	check_near(contact.normal, Vector2.UP, 0.001)
	check_near(contact.relative_velocity, Vector2(0, sqrt(2 * 980.0 * 90)), 20.0)


func test_a_behaviour_sees_the_contact_from_its_own_side():
	var listener := func(what, it, contact):
		if what == "started":
			heard.append([contact.entity == it.entity, contact.normal.round()])
	ground(100.0, [make(Spy, {listener = listener})])
	ball()
	steps(60)
	check_eq(heard, [[true, Vector2.DOWN]])


func test_a_despawn_ends_its_contacts_while_it_can_be_read():
	ground()
	var entity := ball()
	entity.name = "ball"
	world.collision_ended.connect(func(it): heard.append([it.entity.name, it.entity.is_alive()]))
	steps(60)
	entity.despawn()
	steps(2)
	check_eq(heard, [["ball", false]])


func test_removing_or_disabling_a_collider_ends_its_contact():
	listen()
	var floor := ground()
	var first := ball(Vector2(-50, 90))
	ball(Vector2(50, 90))
	steps(5)
	first.remove_component(KitCollider2D)
	check_eq(phases(), ["started", "started", "ended"])
	floor.get_component(KitCollider2D).disabled = true
	steps(2)
	check_eq(phases(), ["started", "started", "ended", "ended"])


func test_the_victim_hears_of_a_bullet_that_despawns_itself():
	var vanish := func(what, it, _contact):
		if what == "started":
			it.entity.despawn()
	var note := func(what, _it, contact):
		if contact is KitContact2D:
			heard.append([what, contact.other.get_component(KitMotion2D).hit_radius])
	var wall = make(KitBoxCollider2D, {size = Vector2(0.5, 100)})
	world.spawn([wall, make(Spy, {listener = note, updates = 1})], Vector2(100, 0))
	world.spawn([wall, make(Spy, {listener = note, updates = 2})], Vector2(200, 0))
	var motion = make(KitMotion2D, {velocity = Vector2(60000, 0), hit_radius = 2.0})
	world.spawn([motion, make(Spy, {listener = vanish})])
	steps(2)
	check_eq(heard, [["started", 2.0], ["ended", 2.0]], "only the first wall is hit")
	check_eq(world.entity_count(), 2)


func test_handlers_may_spawn_and_despawn_and_each_start_has_an_end():
	listen()
	world.collision_started.connect(
		func(contact):
			contact.entity.despawn()
			contact.entity.despawn()
			world.spawn([])
	)
	ground()
	for x in 20:
		ball(Vector2(x * 30, 90))
	steps(3)
	check_eq([phases().count("started"), phases().count("ended")], [20, 20])
	check_eq(world.query([KitRigidBody2D]).count(), 0)


func test_a_fast_body_does_not_pass_a_thin_wall():
	listen()
	world.gravity = Vector2.ZERO
	world.spawn([make(KitBoxCollider2D, {size = Vector2(1, 200)})], Vector2(500, 0))
	var bullet := ball()
	bullet.get_component(KitRigidBody2D).linear_velocity = Vector2(20000, 0)
	steps(10)
	check_eq(phases().slice(0, 1), ["started"])
	check(bullet.transform.position.x < 500.0)


func test_only_a_continuous_body_is_stopped_by_a_thin_moving_one():
	world.gravity = Vector2.ZERO
	for is_continuous in [false, true]:
		world.clear()
		var plank = make(KitBoxCollider2D, {size = Vector2(1, 200)})
		world.spawn([make(KitRigidBody2D, {mass = 1000.0}), plank], Vector2(500, 0))
		var bullet := ball()
		bullet.get_component(KitRigidBody2D).continuous = is_continuous
		bullet.get_component(KitRigidBody2D).linear_velocity = Vector2(20000, 0)
		steps(10)
		check_eq(bullet.transform.position.x < 510.0, is_continuous, str(bullet.transform.position))


func test_a_sensor_reports_without_stopping():
	listen()
	ground().get_component(KitCollider2D).sensor = true
	var entity := ball()
	steps(60)
	check_eq(phases(), ["started", "ended"])
	check_near(entity.transform.position.y, 490.0, 2.5)


func test_a_ray_sees_a_spawn_and_a_move_at_once():
	var entity := ball(Vector2(100, 0))
	var hit := world.raycast(Vector2.ZERO, Vector2(200, 0))
	check(hit.entity == entity and hit.collider is KitCircleCollider2D)
	check_near(hit.point, Vector2(90, 0), 0.001)
	check_near(hit.normal, Vector2.LEFT, 0.001)
	check_near(hit.fraction, 0.45, 0.001)
	check_eq(world.raycast(Vector2.ZERO, Vector2(200, 0), ~1), null)
	var excluded: Array[KitEntity] = [entity]
	check_eq(world.raycast(Vector2.ZERO, Vector2(200, 0), 1, excluded), null)
	entity.transform.position.y = 50.0
	check_eq(world.raycast(Vector2.ZERO, Vector2(200, 0)), null)


func test_a_negative_scale_mirrors_the_colliders():
	var entity := world.spawn([make(KitBoxCollider2D, {offset = Vector2(50, 0)})])
	entity.transform.scale = Vector2(-2, 1)
	check_near(world.raycast(Vector2.ZERO, Vector2(-200, 0)).point, Vector2(-80, 0), 0.001)

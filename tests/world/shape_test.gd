extends "world_case.gd"


func test_capsule_stands_on_its_height():
	ground()
	var body = make(KitRigidBody2D, {fixed_rotation = true})
	var capsule := world.spawn([body, make(KitCapsuleCollider2D, {height = 60.0})])
	steps(60)
	check_near(capsule.transform.position.y, 70.0, 0.6)


func test_ball_settles_in_a_concave_polygon_and_in_a_chain():
	var valley := [Vector2(-50, 0), Vector2(0, 50), Vector2(50, 0)]
	var solid := PackedVector2Array(valley + [Vector2(50, 80), Vector2(-50, 80)])
	world.spawn([make(KitPolygonCollider2D, {points = solid})])
	world.spawn([make(KitChainCollider2D, {points = PackedVector2Array(valley)})], Vector2(200, 0))
	var balls := [ball(Vector2(9, 0)), ball(Vector2(209, 0))]
	steps(180)
	check_near(balls[0].transform.position, Vector2(0, 50 - 10 * sqrt(2)), 1.0)
	check_near(balls[1].transform.position, Vector2(200, 50 - 10 * sqrt(2)), 1.0)


func test_negative_scale_mirrors_a_collider():
	var wing := world.spawn([make(KitBoxCollider2D, {offset = Vector2(50, 0)})])
	wing.transform.scale = Vector2(-2, 1)
	check_eq(world.overlap_point(Vector2(50, 0)).size(), 0)
	check_near(world.raycast(Vector2.ZERO, Vector2(-200, 0)).point, Vector2(-80, 0), 0.01)


func test_polygon_without_an_area_is_refused():
	var polygon = world.spawn([KitPolygonCollider2D.new()]).get_component(KitPolygonCollider2D)
	var before = polygon.points
	polygon.points = PackedVector2Array([Vector2.ZERO, Vector2(1, 1), Vector2(2, 2)])
	check_error("encloses an area")
	check_eq(polygon.points, before)


func test_fast_ball_goes_up_through_a_one_way_platform_and_lands_on_it():
	world.spawn([make(KitBoxCollider2D, {size = Vector2(200, 2), one_way = true})])
	var thrown := ball(Vector2(0, 100))
	thrown.get_component(KitRigidBody2D).linear_velocity = Vector2(0, -1500)
	steps(30)
	check_near(thrown.transform.position.y, 100 - 750 + 122.5, 3.0)
	steps(200)
	check_near(thrown.transform.position.y, -11.0, 0.6)


func test_boundary_is_ground_or_a_wall_like_a_world_boundary_shape():
	world.spawn([KitBoundaryCollider2D.new()], Vector2(0, 100))
	world.spawn([make(KitBoundaryCollider2D, {offset = Vector2(9000, 0), rotation = -PI / 2})])
	var thrown := ball(Vector2(8900, 0))
	thrown.get_component(KitRigidBody2D).linear_velocity = Vector2(300, 0)
	thrown.get_component(KitRigidBody2D).fixed_rotation = true
	var buried := ball(Vector2(-70000, 160))
	steps(120)
	check_near(thrown.transform.position, Vector2(8990, 90), 1.0)
	check_near(buried.transform.position, Vector2(-70000, 90), 0.6)
	check_eq(world.raycast(Vector2(500, 0), Vector2(500, 200)).point, Vector2(500, 100))


func test_disjoint_chain_is_open_between_its_pairs():
	var points := [Vector2(-90, 50), Vector2(-30, 50), Vector2(30, 50), Vector2(90, 50)]
	world.spawn([make(KitChainCollider2D, {points = PackedVector2Array(points), disjoint = true})])
	var balls := [ball(Vector2(-60, 0)), ball(), ball(Vector2(60, 0))]
	steps(60)
	check_eq(balls.map(func(it): return it.transform.position.y < 41), [true, false, true])


func test_scale_that_flattens_a_polygon_leaves_its_line():
	var points := PackedVector2Array([Vector2(0, 4), Vector2(0, 8), Vector2(0.1, 8)])
	var shard := world.spawn([make(KitPolygonCollider2D, {points = points, rotation = PI / 2})])
	shard.transform.scale = Vector2(9000, 0.00002)
	var crosses := func(x): return world.raycast(Vector2(x, -10), Vector2(x, 10)) != null
	check_eq([-73000, -71000, -37000, -35000, 0].map(crosses), [false, true, true, false, false])

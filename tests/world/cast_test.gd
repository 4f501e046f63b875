extends "world_case.gd"


func test_ray_tells_what_it_hit_and_where():
	var wall := ground()
	var hit := world.raycast(Vector2(5, 0), Vector2(5, 400))
	check_eq(hit.entity, wall)
	check(hit.collider is KitBoxCollider2D, "the collider is the box")
	check_near(hit.point, Vector2(5, 100), 0.01)
	check_eq(hit.normal, Vector2.UP)
	check_near(hit.fraction, 0.25, 0.001)
	check_eq(world.raycast(Vector2(5, 0), Vector2(5, 99)), null)
	check_eq(world.raycast(Vector2(5, 120), Vector2(5, 400)), null, "a ray from inside")


func test_casts_see_spawns_moves_and_despawns_without_a_step():
	var target := ball(Vector2(50, 0))
	check_eq(world.nearest(Vector2.ZERO, 45.0), target)
	steps()
	target.transform.position = Vector2(0, 300)
	check_eq(world.nearest(Vector2.ZERO, 45.0), null)
	check_eq(world.raycast(Vector2.ZERO, Vector2(0, 400)).entity, target)
	target.despawn()
	check_eq(world.nearest(Vector2.ZERO, INF), null)


func test_shape_cast_stops_where_the_shape_touches():
	ground()
	var hit := world.cast_shape(KitCapsuleCollider2D.new(), Vector2.ZERO, Vector2(0, 100))
	check_near(hit.fraction, 0.85, 0.001)
	check_near(hit.normal, Vector2.UP, 0.01)


func test_overlaps_come_in_spawn_order_and_obey_the_filter():
	var plain := ball(Vector2(15, 0))
	var other_layer := world.spawn([make(KitBoxCollider2D, {collision_layer = 2})])
	var sensor := world.spawn([make(KitCircleCollider2D, {sensor = true})])
	ball(Vector2(21, 0))
	var probe := KitCircleCollider2D.new()
	check_eq(world.overlap_shape(probe, Vector2.ZERO), [plain, other_layer])
	check_eq(world.overlap_shape(probe, Vector2.ZERO, 2), [other_layer])
	check_eq(world.overlap_shape(probe, Vector2.ZERO, ~2, [plain], true), [sensor])
	check_eq(world.overlap_point(Vector2.ZERO), [other_layer])


func test_bad_arguments_are_refused():
	ground()
	check_eq(world.raycast(Vector2(NAN, 0), Vector2(0, 400)), null)
	check_error("`from`")
	check_eq(world.cast_shape(KitSprite2D.new(), Vector2.ZERO, Vector2(0, 400)), null)
	check_error("a collider")
	check_eq(world.overlap_point(Vector2(0, 120), 1, [7]).size(), 0)
	check_error("`exclude`")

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


func test_ray_lists_everything_in_its_way_nearest_first():
	var far := ball(Vector2(90, 0))
	var near := ball(Vector2(30, 0))
	var zone := world.spawn([make(KitBoxCollider2D, {sensor = true})], Vector2(60, 0))
	var hits := world.raycast_hits(Vector2.ZERO, Vector2(200, 0))
	check_eq(hits.get_typed_class_name(), &"KitHit2D")
	check_eq(hits.map(func(hit): return hit.entity), [near, far])
	check_eq(hits.map(func(hit): return hit.point), [Vector2(20, 0), Vector2(80, 0)])
	hits = world.raycast_hits(Vector2.ZERO, Vector2(200, 0), 1, [near], true)
	check_eq(hits.map(func(hit): return hit.entity), [zone, far])
	check_eq(world.raycast_hits(Vector2.ZERO, Vector2(200, 0), 2).size(), 0)
	check_eq(world.raycast_hits(Vector2.ZERO, Vector2.INF).size(), 0)
	check_error("KitWorld2D.raycast_hits")


func test_batch_of_rays_finds_what_single_rays_do():
	var random := RandomNumberGenerator.new()
	random.seed = 3
	var points := PackedVector2Array()
	for i in 230:
		points.append(Vector2(random.randf_range(-200, 200), random.randf_range(-200, 200)))
	for i in 30:
		world.spawn([make(KitBoxCollider2D, {collision_layer = 1 + i % 2})], points[200 + i])
	var batch := world.raycast_batch(points.slice(0, 100), points.slice(100, 200), 2)
	check_eq(batch.size(), 100)
	check(batch.fractions.count(1.0) in range(10, 90), "some hit and some miss")
	for i in 100:
		var hit := world.raycast(points[i], points[100 + i], 2)
		var found := [batch.points[i], batch.normals[i], batch.fractions[i]]
		if hit:
			check_eq(found, [hit.point, hit.normal, hit.fraction])
			check_eq(batch.get_hit(i).collider, hit.collider)
		else:
			check_eq(found, [points[100 + i], Vector2.ZERO, 1.0])
			check_eq(batch.get_hit(i), null)
	check_eq(batch.get_hit(100), null)
	check_error("there is no ray 100")
	check_eq(world.raycast_batch([Vector2.ZERO], []).size(), 0)
	check_error("as many points as")


func test_ray_that_is_aimed_at_a_corner_of_a_room_stops_there():
	var corners := [Vector2.ZERO, Vector2(320, 0), Vector2(320, 192), Vector2(0, 192)]
	world.spawn([make(KitChainCollider2D, {points = PackedVector2Array(corners), closed = true})])
	for cell in 240:
		var from := Vector2(cell % 20, floori(cell / 20.0)) * 16.0 + Vector2(8, 8)
		for corner: Vector2 in corners:
			var hit := world.raycast(from, from + from.direction_to(corner) * 1000.0)
			check_near(hit.point, corner, 0.01)

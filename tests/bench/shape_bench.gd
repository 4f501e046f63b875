extends "world_case.gd"
## Changing colliders, and casting rays.


## The time to add blocks to one body, one at a time, and step once.
func build_ship(count: int) -> float:
	var world := new_world({auto_step = false})
	var block = make(KitBoxCollider2D, {size = Vector2(10, 10)})
	var build := func():
		var ship := world.spawn([KitRigidBody2D.new()])
		for i in count:
			block.offset = Vector2(i % 50, floori(i / 50.0)) * 10.0
			ship.add_component(block)
		world.step(1.0 / 60.0)
		ship.despawn()
	var time := median_ms(build)
	world.free()
	return time


func write_friction(template: KitCollider2D) -> float:
	var world := new_world({auto_step = false})
	var collider = world.spawn([template]).get_component(KitCollider2D)
	var write := func():
		for i in 1000:
			collider.friction = i % 2
	var time := median_ms(write)
	world.free()
	return time


## A body gets 1,000 box colliders, against one that gets 100.
func bench_many_colliders():
	report_cost("1,000 colliders on one body", build_ship(1000), build_ship(100), 25.0)


## 1,000 writes to the friction of a concave polygon with 2,000 corners, against those to a box.
func bench_friction_of_a_polygon():
	var points := PackedVector2Array()
	for i in 2000:
		points.append(Vector2.from_angle(i * TAU / 2000) * (500.0 if i % 2 else 450.0))
	var gear := write_friction(make(KitPolygonCollider2D, {points = points}))
	report_cost("friction of a polygon", gear, write_friction(KitBoxCollider2D.new()), 2.0)


## The ends of 5,000 rays among 2,000 boxes, in one batch, against Godot's `intersect_ray`.
func bench_rays():
	var world := new_world({auto_step = false})
	var level := new_level()
	var places := grid(2000, 50, 60.0)
	world.spawn_batch([KitBoxCollider2D.new()], places)
	world.step(1.0 / 60.0)
	for place in places:
		var body := body_node(RectangleShape2D.new(), StaticBody2D)
		body.position = place
		level.add_child(body)
	await frame_ms(2)
	var froms := grid(5000, 80, 37.0)
	var tos := PackedVector2Array()
	for i in froms.size():
		tos.append(froms[i] + Vector2.from_angle(i) * 400.0)
	var space := level.get_world_2d().direct_space_state
	var ray := PhysicsRayQueryParameters2D.new()
	var with_nodes := func():
		var ends := tos.duplicate()
		for i in froms.size():
			ray.from = froms[i]
			ray.to = tos[i]
			ends[i] = space.intersect_ray(ray).get("position", tos[i])
	var batch := median_ms(func(): return world.raycast_batch(froms, tos).points)
	report_faster("5,000 rays", batch, median_ms(with_nodes), 2.0)
	level.free()
	world.free()

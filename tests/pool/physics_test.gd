extends "pool_case.gd"
## Bodies and areas, and calls from inside physics callbacks.

const FAR := Vector2(500, 0)


func test_release_inside_body_entered_gives_no_second_hit():
	for i in 3:
		place(StaticBody2D.new(), {}, [circle()])
	for detach in [false, true]:
		var pool := pool_of(make(Area2D.new(), {}, [circle()]), {"detach_idle": detach})
		check_eq(await _hits_per_use(pool), [1, 1])


func test_release_inside_body_entered_gives_no_second_hit_in_3d():
	for i in 3:
		place(StaticBody3D.new(), {}, [sphere()])
	check_eq(await _hits_per_use(pool_of(make(Area3D.new(), {}, [sphere()]))), [1, 1])


func test_rigid_body_released_by_its_contact_gives_no_second_hit():
	for x in [-15, 15]:
		place(StaticBody2D.new(), {"position": Vector2(x, 0)}, [circle()])
	var settings := {"contact_monitor": true, "max_contacts_reported": 4}
	check_eq(await _hits_per_use(pool_of(make(RigidBody2D.new(), settings, [circle()]))), [1, 1])


func test_bullet_released_by_one_hurtbox_misses_the_others():
	var hits := []
	for i in 3:
		var hurtbox := place(Area2D.new(), {"monitorable": false}, [circle()])
		hurtbox.area_entered.connect(hits.append)
		hurtbox.area_entered.connect(Pools.release)
	var pool := pool_of(make(Area2D.new(), {}, [circle()]))
	for use in 2:
		pool.acquire()
		await physics_frames(4)
		check_eq(hits.size(), use + 1)
	check_eq(hits[0], hits[1])


func test_acquire_inside_body_entered_gives_working_colliders():
	var own_mode := {"process_mode": PROCESS_MODE_ALWAYS, "disable_mode": 2}
	var root := make(Area2D.new(), {}, [circle(), make(StaticBody2D.new(), own_mode, [circle()])])
	var pool := pool_of(root)
	var used := pool.acquire()
	used.monitorable = false
	used.get_node("Shape").disabled = true
	pool.release(used)
	place(StaticBody2D.new(), {}, [circle()])
	var spawn := func(_body):
		pool.acquire().position = FAR
		pool.acquire().position = FAR
	place(Area2D.new(), {}, [circle()]).body_entered.connect(spawn)
	await physics_frames(4)
	check_eq([pool.active_count(), _count_at(FAR), used.monitorable], [2, 4, true])


func test_node_released_in_a_callback_is_not_processed_or_hit_in_that_tick():
	var pool := pool_of(make(Area2D.new(), {"script": Probe}, [circle()]))
	var bullet := pool.acquire()
	var seen := []
	place(StaticBody2D.new(), {"position": Vector2(15, 0)}, [circle()])
	var on_hit := func(_body):
		pool.release(bullet)
		seen.append_array([bullet.can_process(), bullet.visible, pool.acquire() == bullet])
		pool.release_all()
		await get_tree().physics_frame
		seen.append(_count_at(Vector2.ZERO))
	bullet.body_entered.connect(on_hit)
	await physics_frames(4)
	check_eq(seen, [false, false, false, 0])


func test_idle_colliders_are_not_hit_whatever_their_disable_mode():
	var keeps := {"disable_mode": CollisionObject2D.DISABLE_MODE_KEEP_ACTIVE}
	var pool := pool_of(probe([make(StaticBody2D.new(), keeps, [circle()])]))
	var node := pool.acquire()
	pool.release(node)
	await physics_frames(2)
	check_eq(_count_at(Vector2.ZERO), 0)
	pool.acquire()
	await physics_frames(2)
	check_eq([_count_at(Vector2.ZERO), node.first_child.disable_mode], [1, keeps.disable_mode])


func test_node_reused_in_the_same_frame_is_not_hit_at_its_old_place():
	for type in [Area2D, RigidBody2D, CharacterBody2D, AnimatableBody2D, StaticBody2D]:
		var pool := pool_of(make(type.new(), {"gravity_scale": 0.0}, [circle()]))
		var node := pool.acquire_with({"position": FAR})
		await physics_frames(3)
		var hits := []
		var zones := [FAR, Vector2.ZERO, -FAR].map(func(at): return _zone(at, hits))
		reuse(pool, node)
		node.position = -FAR
		await physics_frames(4)
		check_eq([hits, node.position], [[-FAR], -FAR], node.get_class())
		for each in zones + [node]:
			each.free()


func test_cast_right_after_the_acquire_misses_the_old_place():
	for type in [Area2D, CharacterBody2D]:
		var pool := pool_of(make(type.new(), {}, [circle()]))
		var node := pool.acquire_with({"position": FAR})
		await physics_frames(3)
		reuse(pool, node)
		check_eq(_count_at(FAR), 0)
		pool.release(node)
		pool.acquire_with({"position": -FAR})
		check_eq([_count_at(FAR), _count_at(-FAR)], [0, 1])
		node.free()


func test_release_in_a_kill_zone_and_acquire_elsewhere_in_the_same_frame():
	var pool := pool_of(make(CharacterBody2D.new(), {}, [circle()]))
	var hits := []
	var respawn := func(body):
		pool.release(body)
		pool.acquire().position = -FAR
	_zone(FAR, hits).body_entered.connect(respawn)
	_zone(Vector2.ZERO, hits)
	pool.acquire().position = FAR
	await physics_frames(5)
	check_eq([hits, _count_at(-FAR), pool.active_count()], [[FAR], 1, 1])


func test_interpolation_is_reset_once_the_node_is_placed_and_shown():
	get_tree().physics_interpolation = true
	var pool := pool_of(probe())
	var node := pool.acquire()
	await frames(2)
	reuse(pool, node)
	node.position = FAR
	await frames(1)
	check_eq(node.last_interpolation_reset, [FAR, true])
	get_tree().physics_interpolation = false


func test_exit_from_an_arena_releases_neither_twice_nor_the_next_use():
	place(Area2D.new(), {}, [circle(100)]).area_exited.connect(Pools.release)
	var pool := pool_of(make(Area2D.new(), {}, [circle()]))
	var first := pool.acquire()
	await physics_frames(3)
	await frames(1)
	pool.release(first)
	var second := pool.acquire()
	await physics_frames(3)
	check_eq([Pools.is_active(second), pool.acquire()], [true, first])


func test_moving_rigid_body_restarts_at_rest_where_it_is_put():
	var flat := pool_of(make(RigidBody2D.new(), {"gravity_scale": 0.0}, [circle()]))
	var spatial := pool_of(make(RigidBody3D.new(), {"gravity_scale": 0.0}, [sphere()]))
	for row in [[flat, FAR, 3.0], [spatial, Vector3(9, 0, 0), Vector3.UP]]:
		var body = row[0].acquire_with({"linear_velocity": row[1], "angular_velocity": row[2]})
		body.constant_force = row[1]
		await physics_frames(5)
		reuse(row[0], body)
		body.position = -row[1]
		await physics_frames(5)
		check_near(body.position, -row[1], 0.001)
		check_eq([body.linear_velocity, body.angular_velocity], [row[1] * 0, row[2] * 0])


func test_joint_holds_after_reuse():
	var weight := make(
		RigidBody2D.new(), {"name": "Weight", "position": Vector2(50, 0)}, [circle()]
	)
	var hook := make(StaticBody2D.new(), {"name": "Hook"}, [circle()])
	var pin := make(PinJoint2D.new(), {"node_a": ^"../Hook", "node_b": ^"../Weight"})
	var pool := pool_of(probe([weight, hook, pin]))
	var node := pool.acquire()
	await physics_frames(10)
	reuse(pool, node)
	check_eq(node.first_child.position, Vector2(50, 0))
	node.position = FAR
	await physics_frames(40)
	check_near(node.first_child.position.length(), 50.0, 3.0)


func _hits_per_use(pool: KitPool) -> Array:
	var counts := []
	for use in 2:
		var hits := []
		var bullet := pool.acquire()
		bullet.body_entered.connect(hits.append)
		bullet.body_entered.connect(func(_body): Pools.release(bullet))
		await physics_frames(5)
		counts.append(hits.size())
	check_eq([pool.active_count(), pool.idle_count()], [0, 1])
	return counts


func _zone(at: Vector2, hits: Array) -> Area2D:
	var zone := place(Area2D.new(), {"position": at}, [circle()])
	zone.body_entered.connect(func(_body): hits.append(at))
	zone.area_entered.connect(func(_area): hits.append(at))
	return zone


func _count_at(point: Vector2) -> int:
	var query := PhysicsPointQueryParameters2D.new()
	query.position = point
	query.collide_with_areas = true
	return get_viewport().world_2d.direct_space_state.intersect_point(query).size()

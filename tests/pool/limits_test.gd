extends "pool_case.gd"
## Overflow policies, prewarming and release_after.


func test_overflow_grow_frees_the_surplus():
	var pool := pool_of(probe(), {"max_size": 2})
	for i in 4:
		pool.acquire()
	check_eq(pool.active_count(), 4)
	pool.release_all()
	await frames(2)
	check_eq([pool.active_count(), pool.idle_count(), get_child_count()], [0, 2, 3])


func test_overflow_recycle_takes_the_oldest():
	var pool := pool_of(probe(), {"max_size": 2, "overflow": KitPool.OVERFLOW_RECYCLE_OLDEST})
	var nodes := [pool.acquire(), pool.acquire()]
	check_eq([pool.acquire(), pool.acquire()], nodes)
	check_eq([pool.active_count(), Probe.calls.count("release Root")], [2, 2])


func test_overflow_refuse_gives_null_until_a_node_is_back_or_freed():
	var pool := pool_of(probe(), {"max_size": 1, "overflow": KitPool.OVERFLOW_REFUSE})
	var node := pool.acquire()
	check_eq(pool.acquire(), null)
	reuse(pool, node)
	node.free()
	check(pool.acquire() != null)


func test_prewarm_keeps_to_its_budget_also_while_paused():
	var pool := pool_of(probe(), {"prewarm_budget_msec": 0.0})
	get_tree().paused = true
	var task := pool.prewarm(4)
	pool.prewarm(4)
	var counts := [pool.idle_count()]
	for i in 4:
		await frames(1)
		counts.append(pool.idle_count())
	check_eq(counts, [0, 1, 2, 3, 4])
	check_eq(await task.wait(), true)
	pool.prewarm_budget_msec = INF
	pool.prewarm(50)
	await frames(1)
	check_eq(pool.idle_count(), 50)


func test_prewarm_ends_when_the_pool_is_freed():
	var pool := pool_of(probe())
	var task := pool.prewarm(100)
	pool.free()
	check_eq(await task.wait(), false)


func test_release_after_counts_scaled_unpaused_time():
	var pool := pool_of(probe())
	var node := pool.acquire()
	pool.release_after(node, 0.5)
	get_tree().paused = true
	await frames(60)
	get_tree().paused = false
	Engine.time_scale = 2.0
	await frames(13)
	check(Pools.is_active(node))
	await frames(4)
	check(not Pools.is_active(node))


func test_old_release_after_spares_the_next_use():
	var pool := pool_of(probe())
	var node := pool.acquire()
	Pools.release_after(node, 0.1)
	reuse(pool, node)
	await frames(12)
	check(Pools.is_active(node))


func test_random_calls_agree_with_a_model():
	var random := RandomNumberGenerator.new()
	random.seed = 3
	for overflow in 3:
		var pool := pool_of(probe(), {"max_size": 5, "overflow": overflow})
		var active := []
		for step in 400:
			var action := random.randi_range(0, 9)
			if action < 5:
				var is_full := active.size() >= 5
				if is_full and overflow == KitPool.OVERFLOW_RECYCLE_OLDEST:
					active.pop_front()
				var node := pool.acquire()
				check_eq(node == null, is_full and overflow == KitPool.OVERFLOW_REFUSE)
				if node:
					check(node not in active and node.damage == 1 and node.visible)
					node.damage = 9
					active.append(node)
			elif action < 9 and active:
				var node: Node = active.pop_at(random.randi() % active.size())
				if action == 8:
					node.free()
				else:
					pool.release(node)
			else:
				pool.detach_idle = not pool.detach_idle
				await frames(1)
			check(pool.active_count() == active.size() and pool.idle_count() <= 5)

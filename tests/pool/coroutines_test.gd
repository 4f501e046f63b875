extends "pool_case.gd"
## Where pools and coroutines meet.


func test_release_ends_the_coroutines_of_the_whole_subtree():
	var pool := pool_of(probe([probe()]))
	var node := pool.acquire()
	var started := [node, node.first_child].map(func(each): return each.start_counting())
	await frames(2)
	reuse(pool, node)
	await frames(3)
	check(not started[0].is_running() and not started[1].is_running())
	check_eq([node.hits, Coroutines.count()], [0, 0])


func test_coroutine_may_release_its_own_owner():
	var pool := pool_of(probe())
	var node := pool.acquire()
	var expire := func(co):
		await co.next_frame()
		pool.release(node)
	Coroutines.start(node, expire)
	await frames(3)
	check_eq([pool.idle_count(), Coroutines.count()], [1, 0])


func test_coroutine_of_a_reused_node_runs():
	Probe.on_acquire = func(node): node.start_counting()
	var pool := pool_of(probe())
	var node := pool.acquire()
	await frames(2)
	pool.release(node)
	await frames(2)
	pool.acquire()
	await frames(5)
	check_near(node.hits, 5, 1)


func test_wait_for_a_signal_of_the_last_use_does_not_hear_the_next():
	var pool := pool_of(probe())
	var node := pool.acquire()
	var heard := []
	var listen := func(co):
		await co.wait_signal(node.hit)
		heard.append(true)
	var listener := Coroutines.start(self, listen)
	reuse(pool, node)
	node.hit.emit()
	await frames(2)
	check_eq([heard, listener.is_running()], [[], false])


func test_awaits_that_a_release_cuts_off_do_not_pile_up():
	for method in ["wait_for_tween", "wait_for_hit"]:
		var pool := pool_of(probe())
		await frames(2)
		var objects_before := Performance.get_monitor(Performance.OBJECT_COUNT)
		for frame in 100:
			for i in 5:
				var node := pool.acquire()
				node.call(method)
				pool.release(node)
			await frames(1)
		pool.release(pool.acquire())
		await frames(2)
		var gathered := Performance.get_monitor(Performance.OBJECT_COUNT) - objects_before
		check(gathered < 200, "%s: %d objects are left of 500 uses" % [method, gathered])


func test_stopped_coroutines_do_not_pile_up():
	Probe.on_acquire = func(node): node.start_counting()
	var pool := pool_of(probe())
	await frames(2)
	var objects_before := Performance.get_monitor(Performance.OBJECT_COUNT)
	for frame in 20:
		for i in 100:
			pool.release(pool.acquire())
		await frames(1)
	await frames(2)
	var gathered := Performance.get_monitor(Performance.OBJECT_COUNT) - objects_before
	check(gathered < 300, "%d objects are left of 2000 uses" % gathered)
	check(Probe.calls.count("ready Root") < 40, "too many nodes were replaced")

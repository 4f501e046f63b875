extends "pool_case.gd"
## Acquiring and releasing, misuse, and nodes and containers that go away.


func test_node_that_no_parent_can_take_is_refused_and_does_not_leak():
	var pool := pool_of(Node.new())
	pool.container = pool
	var leaver := Node.new()
	pool.add_child(leaver)
	var acquired := []
	leaver.tree_exiting.connect(func(): acquired.append(pool.acquire()))
	leaver.free()
	check_errors(["Parent node is busy", "call_deferred"])
	check(acquired[0] == null and pool.active_count() == 0)


func test_container_that_is_freed_or_the_pools_own_node_is_refused():
	var pool := pool_of(Node.new())
	var freed := Node.new()
	freed.free()
	pool.set_container(freed)
	pool.container = pool.acquire()
	check_errors(["freed or no node", "the pool's own nodes"])
	check_eq(pool.container, self)


func test_first_acquire_registers_the_scene_under_the_current_scene():
	var scene := pack(probe())
	get_tree().current_scene = self
	var node := Pools.acquire(scene)
	check_eq(node.get_parent(), self)
	check(Pools.is_active(node))
	var pool := Pools.get_pool(scene)
	await pool.prewarm(0).wait()
	await frames(12)
	check_eq([pool.active_count(), pool.idle_count()], [1, 9])
	Pools.release(node)
	check(not Pools.is_active(node))
	check_eq([pool.active_count(), pool.idle_count()], [0, 10])


func test_register_fills_the_container_at_once_and_runs_no_hook():
	var container := place(Node2D.new(), {}, [])
	var pool := Pools.register(pack(probe()), container, 3)
	check_eq([pool.idle_count(), container.get_child_count()], [3, 3])
	check_eq(Probe.calls, ["ready Root", "ready Root", "ready Root"])
	check_eq(Pools.register(pack(probe()), container).idle_count(), 10)


func test_ready_runs_once_and_hooks_and_signals_on_each_use():
	var pool := pool_of(probe([make(probe(), {"name": "Child"})]))
	pool.acquired.connect(func(_node): Probe.calls.append("acquired"))
	pool.released.connect(func(_node): Probe.calls.append("released"))
	reuse(pool, pool.acquire())
	var acquire := ["acquire Child", "acquire Root", "acquired"]
	var release := ["release Root", "release Child", "released"]
	check_eq(Probe.calls, ["ready Child", "ready Root"] + acquire + release + acquire)


func test_acquire_with_sets_properties_before_the_hook_and_for_one_use():
	var pool := pool_of(probe())
	var seen := []
	Probe.on_acquire = func(node): seen.append([node.damage, node.position])
	var node := Pools.acquire_with(pool.scene, {"damage": 4})
	node.free()
	reuse(pool, pool.acquire_with({"damage": 5, &"position": Vector2(1, 2)}))
	check_eq(seen, [[4, Vector2.ZERO], [5, Vector2(1, 2)], [1, Vector2.ZERO]])


func test_acquire_with_has_the_last_word_on_what_waking_sets():
	var pool := pool_of(probe())
	pool.release(pool.acquire())
	var node := pool.acquire_with({"visible": false, "process_mode": PROCESS_MODE_ALWAYS})
	check_eq([node.visible, node.process_mode], [false, PROCESS_MODE_ALWAYS])


func test_acquire_with_refuses_a_wrong_name_or_type():
	var pool := pool_of(probe())
	check_eq(pool.acquire_with({"damge": 5}), null)
	check_error('no property "damge"')
	pool.release(pool.acquire())
	check_eq(pool.acquire_with({"position": "left"}), null)
	check_error("of type Vector2")
	check_eq([pool.active_count(), pool.idle_count()], [0, 1])


func test_second_release_is_one_error_and_the_node_is_handed_out_once():
	var pool := pool_of(probe())
	var node := pool.acquire()
	Pools.release(node)
	Pools.release(node)
	check_error("already been released")
	check_eq(pool.acquire(), node)
	check(pool.acquire() != node)


func test_node_from_no_pool_or_another_pool_is_one_error():
	Pools.release(self)
	check_error("comes from no pool")
	var node := pool_of(probe()).acquire()
	pool_of(probe()).release(node)
	check_error("another pool")
	check(Pools.is_active(node))


func test_bad_arguments_are_one_error_each():
	var pool := pool_of(probe())
	var node := pool.acquire()
	check_eq(Pools.acquire(null), null)
	check_eq(Pools.acquire(PackedScene.new()), null)
	Pools.release(null)
	Pools.release_after(node, NAN)
	check_eq(pool.prewarm(1 << 40), null)
	check_eq(Pools.register(pool.scene, self, -1), null)
	pool.overflow = 3
	pool.prewarm_budget_msec = NAN
	check_errors(["null", "empty", "null", "NaN", "number of", "number of", "OVERFLOW_", "NaN"])
	check_eq(pool.overflow, KitPool.OVERFLOW_GROW)
	node.free()
	check(not Pools.is_active(node) and not Pools.is_active(null) and not Pools.is_active(3))
	Pools.release(node)
	check_error("freed")


func test_another_thread_is_refused():
	var pool := pool_of(probe())
	var thread := Thread.new()
	thread.start(func(): return Pools.acquire(pool.scene))
	check_eq(thread.wait_to_finish(), null)
	check_error("another thread")


func test_pool_carries_on_when_the_game_frees_its_nodes():
	var pool := pool_of(probe())
	var nodes := [pool.acquire(), pool.acquire(), pool.acquire(), pool.acquire()]
	pool.release_after(nodes[0], 0.0)
	nodes[0].free()
	pool.release(nodes[1])
	nodes[1].queue_free()
	nodes[2].queue_free()
	pool.release(nodes[2])
	var next := pool.acquire()
	await frames(2)
	check(Pools.is_active(next) and Pools.is_active(nodes[3]))
	check_eq([pool.active_count(), pool.idle_count()], [2, 0])


func test_pool_carries_on_after_a_scene_change():
	var scene := pack(probe())
	var detached := Pools.get_pool(pack(probe()))
	detached.detach_idle = true
	await _change_scene()
	Pools.register(scene, get_tree().current_scene, 3)
	Pools.acquire(scene)
	await detached.prewarm(10).wait()
	await _change_scene()
	var pool := Pools.get_pool(scene)
	check_eq([pool.active_count(), detached.idle_count()], [0, 10])
	check_eq(pool.acquire().get_parent(), get_tree().current_scene)
	check_eq(detached.acquire().get_parent(), get_tree().current_scene)
	await frames(4)
	check_eq(pool.idle_count(), 2)
	get_tree().unload_current_scene()


func test_acquire_works_while_the_container_is_getting_ready():
	var scene := pack(Node2D.new())
	var level := make(Node2D.new(), {"position": Vector2(100, 0)}, [probe()])
	var got := []
	Probe.on_ready = func(_spawner):
		Pools.register(scene, level, 2)
		got.append(Pools.acquire(scene))
		got[0].global_position = Vector2(130, 0)
	add_child(level)
	await frames(3)
	check_eq([got[0].get_parent(), got[0].position], [level, Vector2(30, 0)])
	check_eq(Pools.get_pool(scene).idle_count(), 1)


func test_pool_saved_in_a_scene_keeps_its_settings():
	var holder := make(Node2D.new(), {"name": "Holder"})
	var saved := make(KitPool.new(), {"scene": pack(probe()), "initial_size": 2})
	var level := make(Node.new(), {}, [saved, holder])
	saved.container = holder
	add_child(pack(level).instantiate())
	await frames(3)
	check_eq(get_node("Root/KitPool").idle_count(), 2)
	check_eq(get_node("Root/KitPool").acquire().get_parent(), get_node("Root/Holder"))


func test_unregister_frees_idle_nodes_and_later_the_active_ones():
	var scene := pack(probe())
	Pools.register(scene, self, 3)
	var nodes := [Pools.acquire(scene), Pools.acquire(scene)]
	Pools.unregister(scene)
	Pools.release(nodes[0])
	await frames(2)
	check_eq(get_children(), Array([nodes[1]], TYPE_OBJECT, "Node", null))
	Pools.release(nodes[1])
	await frames(2)
	check_eq(get_child_count(), 0)


func test_hooks_may_release_and_acquire():
	var pool := pool_of(probe())
	var spawned := []
	Probe.on_release = func(node):
		pool.release(node)
		spawned.append(pool.acquire())
	var first := pool.acquire()
	pool.release_all()
	check(spawned.size() == 1 and spawned[0] != first and Pools.is_active(spawned[0]))
	Probe.on_release = Callable()
	Probe.on_acquire = pool.release
	check(not Pools.is_active(pool.acquire()))
	check_eq([pool.active_count(), pool.idle_count()], [1, 1])


func test_release_in_ready_takes_effect_after_the_acquire():
	var pool := pool_of(probe())
	Probe.on_ready = Pools.release
	pool.acquire()
	check_eq(Probe.calls, ["ready Root", "acquire Root", "release Root"])


func test_listeners_may_free_the_node_or_the_pool():
	var pool := pool_of(probe())
	pool.acquired.connect(func(node): node.queue_free(), CONNECT_ONE_SHOT)
	pool.release(pool.acquire())
	check_eq(pool.idle_count(), 0)
	pool.released.connect(func(node): node.free())
	pool.release(pool.acquire())
	check_eq(pool.idle_count(), 0)
	var scene := pack(probe())
	Probe.on_release = func(_node): Pools.unregister_all()
	Pools.register(scene, self, 1)
	var node := Pools.acquire(scene)
	Pools.release(node)
	check(node.is_queued_for_deletion())


func test_local_instance_has_its_own_pools_and_takes_them_along():
	var scene := pack(probe())
	var local: KitPools = place(KitPools.new(), {}, [])
	local.register(scene, self, 2)
	var node := local.acquire(scene)
	check(local.get_pool(scene) != Pools.get_pool(scene))
	Pools.release(node)
	check_eq([local.get_pool(scene).idle_count(), Pools.get_pool(scene).idle_count()], [2, 0])
	local.free()
	await frames(2)
	check(not is_instance_valid(node))


func test_list_of_pools_has_the_counts():
	var pool := pool_of(probe())
	pool.acquire()
	reuse(pool, pool.acquire())
	var row := {"path": pool.get_path(), "scene": "", "active": 2, "idle": 0, "misses": 2}
	check_eq(Pools._list_pools().back(), row)


func _change_scene():
	get_tree().change_scene_to_node(Node2D.new())
	await get_tree().scene_changed

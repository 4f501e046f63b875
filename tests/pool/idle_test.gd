extends "pool_case.gd"
## An idle node takes no part in the game, anywhere in its subtree.

signal boom


func test_nothing_in_an_idle_subtree_is_visible():
	var sprite := func(name): return make(Sprite2D.new(), {"name": name})
	var children := [
		sprite.call("Plain"),
		make(Node.new(), {}, [sprite.call("UnderNode"), make(Node3D.new(), {"name": "Mesh"})]),
		make(CanvasLayer.new(), {}, [sprite.call("InLayer")]),
		make(Node.new(), {}, [make(sprite.call("Hidden"), {"visible": false})]),
	]
	var pool := pool_of(probe(children))
	var node := pool.acquire()
	var visible := func():
		var names := ["Plain", "UnderNode", "Mesh", "InLayer", "Hidden"]
		return names.map(func(name): return node.find_child(name).is_visible_in_tree())
	pool.release(node)
	check_eq(visible.call(), [false, false, false, false, false])
	pool.acquire()
	check_eq(visible.call(), [true, true, true, true, false])


func test_child_with_its_own_process_mode_stands_still():
	var pool := pool_of(probe([make(probe(), {"process_mode": PROCESS_MODE_ALWAYS})]))
	var node := pool.acquire()
	pool.release(node)
	await frames(3)
	check_eq([node.ticks, node.first_child.ticks], [0, 0])
	pool.acquire()
	await frames(3)
	check_eq([node.ticks, node.first_child.ticks], [3, 3])
	check_eq(node.first_child.process_mode, PROCESS_MODE_ALWAYS)


func test_idle_nodes_are_in_no_group():
	var root := probe([Node.new()])
	root.add_to_group("enemies", true)
	root.get_child(0).add_to_group("enemies", true)
	var pool := pool_of(root)
	var node := pool.acquire()
	node.add_to_group("burning")
	pool.release(node)
	check_eq(_group_sizes(), [0, 0])
	pool.acquire()
	check_eq(_group_sizes(), [2, 0])


func test_idle_node_is_silent_and_autoplay_starts_again():
	var player := make(AudioStreamPlayer.new(), {"stream": AudioStreamGenerator.new()})
	var pool := pool_of(probe([make(player, {"autoplay": true})]))
	var node := pool.acquire()
	pool.release(node)
	check(not node.first_child.has_stream_playback())
	pool.acquire()
	check(node.first_child.playing)
	pool.release(node)
	# The mixer's thread lets go of stopped sounds, and the exit must not come before that.
	OS.delay_msec(300)


func test_idle_camera_and_tiles_are_switched_off():
	var pool := pool_of(probe([Camera2D.new(), TileMapLayer.new()]))
	var node := pool.acquire()
	pool.release(node)
	check(not get_viewport().get_camera_2d() and not node.get_child(1).enabled)
	pool.acquire()
	check_eq([get_viewport().get_camera_2d(), node.get_child(1).enabled], [node.first_child, true])


func test_idle_node_hears_nothing_of_the_game():
	for mode in [KitPool.RESET_DEFAULT, KitPool.RESET_NONE]:
		Probe.on_ready = func(node): boom.connect(node.count_hit)
		var pool := pool_of(probe([probe(), Sprite2D.new()]), {"reset_mode": mode})
		var node := pool.acquire()
		boom.connect(node.get_child(1).hide)
		pool.release(node)
		boom.emit()
		check_eq([node.hits, node.first_child.hits, node.get_child(1).visible], [0, 0, true])
		pool.acquire()
		boom.emit()
		check_eq([node.hits, node.first_child.hits], [1, 1])
		check_eq(node.get_child(1).visible, mode == KitPool.RESET_DEFAULT)
		node.free()


func test_deferred_calls_of_the_last_use_do_not_bring_it_back():
	var pool := pool_of(probe([probe()]))
	var node := pool.acquire()
	await frames(1)
	pool.release(node)
	node.show.call_deferred()
	node.add_to_group.call_deferred("burning")
	node.first_child.set_deferred("process_mode", PROCESS_MODE_ALWAYS)
	await frames(1)
	check(not node.visible and not node.first_child.can_process())
	check_eq(_group_sizes(), [0, 0])


func test_idle_environment_is_not_in_effect():
	var pool := pool_of(make(WorldEnvironment.new(), {"environment": Environment.new()}))
	var node := pool.acquire()
	pool.release(node)
	check_eq(get_viewport().find_world_3d().environment, null)
	pool.acquire()
	check(node.environment and get_viewport().find_world_3d().environment == node.environment)


func test_release_set_off_by_the_release_is_ignored():
	var pool := pool_of(probe([VisibleOnScreenNotifier2D.new()]))
	var node := pool.acquire()
	node.hidden.connect(Pools.release.bind(node))
	node.first_child.screen_exited.connect(Pools.release.bind(node))
	pool.release(node)
	await frames(1)
	# A renderer would send this on its next drawing; the headless one draws nothing.
	node.first_child.screen_exited.emit()
	check_eq(pool.idle_count(), 1)
	await frames(1)
	pool.acquire().first_child.screen_exited.connect(Pools.release.bind(node))
	node.first_child.screen_exited.emit()
	check(not Pools.is_active(node))


func test_detached_nodes_leave_the_tree_and_are_freed_with_the_pool():
	var pool := pool_of(probe(), {"detach_idle": true})
	var node := pool.acquire()
	reuse(pool, node)
	check(node.get_parent() == self and node.visible and node.can_process())
	pool.release(node)
	await frames(1)
	check_eq([node.is_inside_tree(), Probe.calls.count("ready Root")], [false, 1])
	pool.free()
	await frames(2)
	check(not is_instance_valid(node))


func test_node_may_release_itself_while_it_exits_the_tree():
	var exits := {
		"removed": func(node): node.get_parent().remove_child(node),
		"container removed": func(node): remove_child(node.get_parent()),
		"freed": func(node): node.free(),
		"queued": func(node): node.queue_free(),
		"container freed": func(node): node.get_parent().free(),
	}
	for detach in [false, true]:
		for way in exits:
			var container := place(Node2D.new(), {}, [])
			var pool := pool_of(probe(), {"detach_idle": detach, "container": container})
			Probe.on_exit = Pools.release
			exits[way].call(pool.acquire())
			Probe.on_exit = Callable()
			await frames(2)
			check_eq([pool.active_count(), pool.idle_count()], [0, int("removed" in way)], way)
			check(pool.acquire().can_process(), way)
			if is_instance_valid(container):
				container.free()


func test_detaching_waits_for_a_container_that_is_busy():
	var pool := pool_of(probe(), {"detach_idle": true})
	var spawner := place(Node.new(), {}, [])
	var node := pool.acquire()
	spawner.tree_exiting.connect(pool.release_all)
	spawner.free()
	await frames(1)
	check_eq([node.is_inside_tree(), pool.idle_count()], [false, 1])


func test_detached_node_exits_and_enters_once_for_each_use():
	var pool := pool_of(probe(), {"detach_idle": true})
	var node := pool.acquire()
	var moves := []
	Probe.on_exit = func(it):
		moves.append("exit")
		Pools.release(it)
	child_entered_tree.connect(func(_child): moves.append("enter"))
	reuse(pool, node)
	await frames(1)
	check_eq([moves, Pools.is_active(node)], [["exit", "enter"], true])
	Probe.on_exit = Callable()


func test_pooled_node_inside_a_released_one_is_released_too():
	var outer := pool_of(probe())
	var node := outer.acquire()
	var inner := pool_of(probe(), {"container": node})
	var guest := inner.acquire()
	reuse(outer, node)
	await frames(2)
	check(not Pools.is_active(guest) and not guest.visible and not guest.can_process())
	check_eq(inner.acquire(), guest)


func _group_sizes() -> Array:
	return ["enemies", "burning"].map(get_tree().get_node_count_in_group)

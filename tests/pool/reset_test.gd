extends "pool_case.gd"
## What a reused node gets back in each reset mode.

signal boom


func test_script_variables_return_to_their_values_after_ready():
	var pool := pool_of(make(probe(), {"damage": 3}))
	var node := pool.acquire()
	for use in 2:
		make(node, {"damage": 9, "speed": 0.0, "anything": self})
		node.targets.append(2)
		node.nested.list.clear()
		node.bytes[0] = 0
		reuse(pool, node)
		check_eq([node.damage, node.speed, node.anything], [3, 4.0, null])
		check_eq([node.targets, node.nested], [[1], {"list": [1, 2]}])
		check_eq(node.bytes, PackedByteArray([7]))


func test_variables_and_signals_still_work_right_after_the_release():
	var node := pool_of(probe()).acquire_with({"damage": 7})
	var heard := []
	node.hit.connect(func(): heard.append(node.damage))
	Pools.release(node)
	node.hit.emit()
	check_eq(heard, [7])


func test_an_array_of_the_games_is_neither_changed_nor_kept():
	var pool := pool_of(probe())
	var node := pool.acquire()
	pool.acquire()
	var given: Array[int] = [1]
	node.targets = given
	Probe.registry.append("sword")
	reuse(pool, node)
	node.targets.append(2)
	check_eq([given, Probe.registry], [[1], ["sword"]])
	check(is_same(node.shared, Probe.registry))


func test_variable_whose_object_was_freed_becomes_null():
	var helper := Node.new()
	Probe.on_ready = func(node): node.anything = helper
	var pool := pool_of(probe())
	var node := pool.acquire()
	node.anything = 5
	helper.free()
	reuse(pool, node)
	check_eq(typeof(node.anything), TYPE_NIL)


func test_handlers_connected_after_each_acquire_do_not_pile_up():
	var pool := pool_of(probe())
	var node := pool.acquire()
	var heard := []
	for use in 3:
		node.hit.connect(func(): heard.append(use))
		node.hit.connect(set_meta.bind("use", use), CONNECT_REFERENCE_COUNTED)
		node.hit.connect(set_meta.bind("use", use), CONNECT_REFERENCE_COUNTED)
		node.renamed.connect(queue_free)
		boom.connect(node.count_hit)
		node.hit.emit()
		boom.emit()
		check_eq(node.hits, 2)
		reuse(pool, node)
	check_eq(heard, [0, 1, 2])
	check_eq([node.hit.get_connections().size(), boom.has_connections()], [1, false])


func test_connections_from_ready_come_back():
	Probe.on_ready = func(node): boom.connect(node.count_hit, CONNECT_ONE_SHOT)
	var pool := pool_of(probe())
	var node := pool.acquire()
	boom.emit()
	node.hit.disconnect(node.count_hit)
	reuse(pool, node)
	boom.emit()
	boom.emit()
	node.hit.emit()
	check_eq(node.hits, 2)


func test_2d_root_gets_back_its_transform_looks_and_processing():
	var first := {"position": Vector2(1, 2), "scale": Vector2(-1, 1), "modulate": Color.RED}
	first.merge({"rotation": 0.0, "skew": 0.0, "visible": true, "self_modulate": Color.WHITE})
	var pool := pool_of(make(probe(), first))
	var node := pool.acquire()
	make(node, {"transform": Transform2D(1, Vector2(2, 3), 0.5, Vector2(9, 9)), "visible": false})
	make(node, {"modulate": Color.BLUE, "self_modulate": Color.BLUE})
	node.set_process(false)
	node.reparent(place(Node2D.new(), {}, []))
	reuse(pool, node)
	for key in first:
		check_eq(node.get(key), first[key], key)
	check(node.is_processing() and node.get_parent() == self)


func test_3d_root_gets_back_its_transform():
	var pool := pool_of(make(Node3D.new(), {"position": Vector3.UP}))
	var node := pool.acquire()
	make(node, {"position": Vector3.ONE, "rotation": Vector3.ONE, "visible": false})
	reuse(pool, node)
	check_eq([node.transform, node.visible], [Transform3D(Basis(), Vector3.UP), true])


func test_control_root_gets_back_its_rectangle():
	var pool := pool_of(make(Control.new(), {"position": Vector2(5, 5), "size": Vector2(20, 10)}))
	var node := pool.acquire()
	make(node, {"anchor_right": 1.0, "position": Vector2(70, 70), "scale": Vector2(2, 2)})
	reuse(pool, node)
	check_eq([node.get_rect(), node.anchor_right], [Rect2(5, 5, 20, 10), 0.0])


func test_reused_control_is_laid_out_last():
	var list := place(VBoxContainer.new(), {}, [])
	var pool := pool_of(make(Label.new(), {"text": "row"}), {"container": list})
	var rows := [pool.acquire(), pool.acquire()]
	await frames(1)
	reuse(pool, rows[0])
	await frames(1)
	check(rows[1].position.y == 0 and rows[0].position.y > 0)


func test_particles_timer_and_animations_run_again_on_each_acquire():
	var sheet := SpriteFrames.new()
	for i in 10:
		sheet.add_frame("default", PlaceholderTexture2D.new())
	var children := [
		make(CPUParticles2D.new(), {"one_shot": true, "lifetime": 0.2, "emitting": true}),
		make(GPUParticles2D.new(), {"emitting": false, "one_shot": true, "lifetime": 0.2}),
		make(Timer.new(), {"autostart": true, "one_shot": true, "wait_time": 0.2}),
		animator(".:rotation", 0.0, 1.0),
		make(AnimatedSprite2D.new(), {"sprite_frames": sheet, "autoplay": "default"}),
	]
	Probe.on_ready = func(node): node.get_child(1).emitting = true
	var pool := pool_of(probe(children))
	var node := pool.acquire()
	var events := []
	for use in 3:
		node.get_child(0).finished.connect(events.append.bind("cpu"))
		node.get_child(1).finished.connect(events.append.bind("gpu"))
		node.get_child(2).timeout.connect(events.append.bind("timer"))
		await frames(30)
		events.sort()
		check_eq(events, ["cpu", "gpu", "timer"])
		check_near(node.rotation, 0.5, 0.04)
		check_eq(node.get_child(4).frame, 2)
		events.clear()
		reuse(pool, node)


func test_what_the_last_use_started_is_stopped_and_undone():
	var sprite := make(Sprite2D.new(), {"name": "Sprite"})
	var fade := animator("Sprite:modulate:a", 0.9, 0.0, false)
	var sparks := make(CPUParticles2D.new(), {"emitting": false})
	var pool := pool_of(probe([sprite, fade, Timer.new(), sparks]))
	var node := pool.acquire()
	node.get_node("Player").play("go")
	node.get_node("Timer").start(5.0)
	node.get_child(3).emitting = true
	await frames(10)
	reuse(pool, node)
	await frames(2)
	check_eq([node.first_child.modulate.a, node.get_node("Timer").wait_time], [1.0, 1.0])
	check(node.get_node("Timer").is_stopped() and not node.get_child(3).emitting)


func test_added_children_are_freed_and_a_node_that_lost_one_is_replaced():
	var pool := pool_of(probe([Sprite2D.new()]))
	var node := pool.acquire()
	node.add_child(probe())
	reuse(pool, node)
	check(not node.get_child(1).can_process() or node.get_child(1).is_queued_for_deletion())
	await frames(2)
	check_eq(node.get_child_count(), 1)
	node.first_child.free()
	pool.release(node)
	check(pool.acquire().first_child is Sprite2D)


func test_child_that_is_added_while_signals_are_blocked_is_freed_too():
	var pool := pool_of(probe([Node2D.new()]))
	var node := pool.acquire()
	node.get_child(0).set_block_signals(true)
	node.get_child(0).add_child(Sprite2D.new())
	node.get_child(0).set_block_signals(false)
	reuse(pool, node)
	await frames(1)
	check_eq(node.get_child(0).get_child_count(), 0)


func test_last_use_does_not_hear_of_the_next_ones_children():
	var pool := pool_of(probe([Node2D.new()]))
	var node := pool.acquire()
	node.child_order_changed.connect(node.count_hit)
	reuse(pool, node)
	node.add_child(Node2D.new())
	check_eq(node.hits, 0)


func test_child_that_ready_frees_does_not_keep_the_node_from_reuse():
	Probe.on_ready = func(node): node.first_child.queue_free()
	var pool := pool_of(probe([make(Node2D.new(), {}, [Sprite2D.new()])]))
	var node := pool.acquire()
	reuse(pool, node)
	await frames(2)
	reuse(pool, node)


func test_every_node_of_the_scene_is_restored():
	var child := make(probe([circle()]), {"position": Vector2(3, 3)})
	var pool := pool_of(probe([child]))
	var node := pool.acquire()
	child = node.first_child
	make(child, {"position": Vector2.ZERO, "damage": 8, "visible": false, "z_index": 4})
	make(child.first_child, {"disabled": true, "shape": null})
	child.set_meta("mark", 1)
	child.hit.connect(queue_free)
	child.add_to_group("burning")
	reuse(pool, node)
	check_eq([child.position, child.damage, child.visible], [Vector2(3, 3), 1, true])
	check_eq([child.z_index, child.first_child.disabled], [0, false])
	check_eq([child.first_child.shape.radius, child.hit.get_connections().size()], [10.0, 1])
	check(not child.has_meta("mark") and not child.is_in_group("burning"))
	check(node.visible and node.can_process())


func test_node_whose_children_were_moved_or_given_a_script_is_replaced():
	var changes := [
		func(node): node.move_child(node.first_child, 1),
		func(node): node.get_child(1).reparent(node.first_child),
		func(node): node.first_child.set_script(Probe),
	]
	var pool := pool_of(probe([Node2D.new(), Sprite2D.new()]))
	for change in changes:
		var node := pool.acquire()
		change.call(node)
		pool.release(node)
		node = pool.acquire()
		check(node.get_child(1) is Sprite2D and not node.first_child.get_script())


func test_deferred_calls_and_the_code_after_a_release_do_not_meet_the_next_use():
	var pool := pool_of(probe([circle()]))
	var rock := pool.acquire_with({"damage": 7})
	await frames(2)
	rock.first_child.set_deferred("disabled", true)
	pool.release(rock)
	var piece := pool.acquire()
	check_eq(rock.damage, 7)
	await frames(2)
	check(not piece.first_child.disabled)
	check(pool.acquire() == rock and not rock.first_child.disabled)


func test_rows_stand_in_the_order_of_their_acquires():
	var random := RandomNumberGenerator.new()
	random.seed = 5
	var list := place(Control.new(), {}, [])
	var pool := pool_of(Control.new(), {"container": list, "initial_size": 20})
	var rows := []
	for step in 600:
		var action := random.randi_range(0, 19)
		if action < 10:
			rows.append(pool.acquire())
		elif action < 15 and rows:
			pool.release(rows.pop_at(random.randi() % rows.size()))
		elif action == 15 and rows:
			rows.append(rows.pop_at(random.randi() % rows.size()))
			rows[-1].move_to_front()
		elif action == 16:
			pool.release_all()
			rows.clear()
		else:
			await frames(1)
		if not check(list.get_children().filter(Pools.is_active) == rows, "step %d" % step):
			break


func test_mode_that_an_older_scene_stored_for_a_whole_reset_is_the_default():
	check_eq(pool_of(Node.new(), {"reset_mode": 1}).reset_mode, KitPool.RESET_DEFAULT)


func test_none_mode_restores_nothing():
	var pool := pool_of(probe(), {"reset_mode": KitPool.RESET_NONE})
	var node := make(pool.acquire(), {"damage": 8, "position": Vector2.ONE}, [probe()])
	node.add_to_group("burning")
	reuse(pool, node)
	await frames(2)
	check_eq([node.damage, node.position, node.get_child(0).ticks], [8, Vector2.ONE, 2])
	check(node.is_in_group("burning") and node.visible)


func test_changing_the_mode_replaces_older_nodes():
	var pool := pool_of(probe([probe()]), {"reset_mode": KitPool.RESET_NONE})
	var node := pool.acquire()
	node.first_child.damage = 8
	pool.reset_mode = KitPool.RESET_DEFAULT
	pool.release(node)
	check_eq(pool.acquire().first_child.damage, 1)

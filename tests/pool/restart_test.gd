extends "pool_case.gd"
## What the engine's nodes remember beyond their properties does not reach the next use.


func test_casts_forget_their_hits_and_exceptions():
	var flat := place(StaticBody2D.new(), {"position": Vector2(0, 30)}, [circle()])
	var spatial := place(StaticBody3D.new(), {"position": Vector3(0, -1.5, 0)}, [sphere()])
	for row in [
		[RayCast2D.new(), flat],
		[make(ShapeCast2D.new(), {"shape": CircleShape2D.new()}), flat],
		[RayCast3D.new(), spatial],
		[make(ShapeCast3D.new(), {"shape": SphereShape3D.new()}), spatial],
	]:
		var pool := pool_of(row[0])
		var cast := pool.acquire()
		for use in 2:
			await physics_frames(3)
			check(cast.is_colliding(), cast.get_class())
			cast.add_exception(row[1])
			reuse(pool, cast)
			var hit = cast.get_collision_count() if "shape" in cast else cast.get_collider()
			check(not cast.is_colliding() and not hit, cast.get_class())


func test_cast_keeps_the_exceptions_of_ready():
	var wall := place(StaticBody2D.new(), {"position": Vector2(0, 30)}, [circle()])
	Probe.on_ready = func(node): node.first_child.add_exception(wall)
	var pool := pool_of(probe([RayCast2D.new()]))
	var node := pool.acquire()
	reuse(pool, node)
	await physics_frames(3)
	check(not node.first_child.is_colliding())


func test_character_forgets_its_floor():
	place(StaticBody2D.new(), {"position": Vector2(0, 25)}, [circle()])
	place(StaticBody3D.new(), {"position": Vector3(0, -2.5, 0)}, [sphere()])
	for row in [
		[make(CharacterBody2D.new(), {}, [circle()]), Vector2(0, 900), Vector2(70, 0)],
		[make(CharacterBody3D.new(), {}, [sphere()]), Vector3(0, -90, 0), Vector3(7, 0, 0)],
	]:
		var pool := pool_of(row[0], {"max_size": 1})
		var body := pool.acquire_with({"velocity": row[1]})
		await physics_frames(2)
		body.move_and_slide()
		check(body.is_on_floor())
		pool.release(body)
		check_eq(pool.acquire_with({"position": row[2], "velocity": row[2]}), body)
		check(not body.is_on_floor() and not body.get_real_velocity())
		check_eq([body.position, body.velocity, body.collision_mask], [row[2], row[2], 1])
		check_eq(body.get_slide_collision_count(), 0)


func test_force_of_the_last_tick_is_dropped_and_one_of_the_next_use_acts():
	for row in [
		[make(RigidBody2D.new(), {}, [circle()]), Vector2(600, 0), 900.0],
		[make(RigidBody3D.new(), {}, [sphere()]), Vector3(600, 0, 0), Vector3.ONE],
	]:
		var pool := pool_of(make(row[0], {"gravity_scale": 0.0}))
		var body := pool.acquire()
		await physics_frames(2)
		body.apply_central_force(row[1] * -50)
		body.apply_torque(row[2])
		reuse(pool, body)
		body.apply_central_force(row[1])
		await physics_frames(2)
		check_near(body.linear_velocity, row[1] / 60, 0.1)
		check(not body.angular_velocity)


func test_body_gets_back_its_collision_exceptions():
	var others := range(3).map(func(_i): return place(StaticBody2D.new(), {}, []))
	Probe.on_ready = func(node): node.add_collision_exception_with(others[0])
	var pool := pool_of(make(CharacterBody2D.new(), {"script": Probe}))
	var body := pool.acquire()
	body.remove_collision_exception_with(others[0])
	body.add_collision_exception_with(others[1])
	reuse(pool, body)
	check_eq(Array(body.get_collision_exceptions()), [others[0]])
	body.add_collision_exception_with(others[2])
	others[2].free()
	pool.release(body)
	check_eq(Array(pool.acquire().get_collision_exceptions()), [others[0]])


func test_state_machine_starts_as_a_new_one_does():
	for first in ["", "travel", "start"]:
		Probe.on_ready = func(node):
			node.anything = node.get_node("Tree")["parameters/Machine/playback"]
			if first:
				node.anything.call(first, "walk")
		var pool := pool_of(_animated_scene())
		var expected := await _play(place(pool.scene.instantiate(), {}, []))
		var node := pool.acquire()
		for use in 3:
			check_eq(await _play(node), expected, "%s, use %d" % [first, use])
			reuse(pool, node)
		check_eq([expected[1][0], expected[-1][0]], [&"walk" if first else &"idle", &"dead"])


func test_rich_text_loses_what_was_appended():
	var pool := pool_of(make(RichTextLabel.new(), {"text": "first"}))
	var label := pool.acquire()
	label.append_text(" and more")
	reuse(pool, label)
	check_eq(label.get_parsed_text(), "first")


## The state and the animated values of some frames, amid which the node is hurt and dies.
func _play(node: Node) -> Array:
	var tree: AnimationTree = node.get_node("Tree")
	var trace := []
	for frame in 8:
		var state: StringName = node.anything.get_current_node()
		var values := [
			node.position.x, tree["parameters/Hurt/active"], tree["parameters/Pace/scale"]
		]
		trace.append([state, "%.2f %s %s" % values])
		if frame == 4:
			node.anything.travel("dead")
			tree["parameters/Pace/scale"] = 0.5
			tree["parameters/Hurt/request"] = AnimationNodeOneShot.ONE_SHOT_REQUEST_FIRE
		await frames(1)
	return trace


func _animated_scene() -> Node:
	var blend := AnimationNodeBlendTree.new()
	var machine := AnimationNodeStateMachine.new()
	var clip := func():
		var node := AnimationNodeAnimation.new()
		node.animation = &"go"
		return node
	for state in ["idle", "walk", "dead"]:
		machine.add_node(state, clip.call())
	for ends in [["Start", "idle"], ["idle", "dead"], ["walk", "dead"]]:
		var transition := AnimationNodeStateMachineTransition.new()
		if ends[0] == "Start":
			transition.advance_mode = AnimationNodeStateMachineTransition.ADVANCE_MODE_AUTO
		machine.add_transition(ends[0], ends[1], transition)
	blend.add_node("Machine", machine)
	blend.add_node("Flinch", clip.call())
	blend.add_node("Hurt", AnimationNodeOneShot.new())
	blend.add_node("Pace", AnimationNodeTimeScale.new())
	blend.connect_node("Hurt", 0, "Machine")
	blend.connect_node("Hurt", 1, "Flinch")
	blend.connect_node("Pace", 0, "Hurt")
	blend.connect_node("output", 0, "Pace")
	var settings := {"name": "Tree", "tree_root": blend, "anim_player": ^"../Player"}
	return probe([animator(".:position:x", 0.0, 60.0, false), make(AnimationTree.new(), settings)])

extends "world_case.gd"


func test_pin_swings_a_body_around_a_point_of_the_world():
	var bob := ball(Vector2(100, 0), [make(KitPinJoint2D, {anchor = Vector2(-100, 0)})])
	steps(30)
	check_near(bob.transform.position.length(), 100.0, 0.5)
	check(bob.transform.position.y > 80.0, "it swung down")
	var pin = bob.get_component(KitJoint2D)
	check_near(pin.get_angle(), bob.transform.position.angle(), 0.01)


func test_partner_that_is_set_after_adding_is_held_where_it_is():
	var post := world.spawn([], Vector2(7, 7))
	var hanging := ball(Vector2(50, 0))
	var weld = hanging.add_component(KitFixedJoint2D.new())
	weld.other = post
	steps(30)
	check_near(hanging.transform.position, Vector2(50, 0), 0.1)
	check_eq(weld.other, post)
	check_eq(weld.other_anchor, Vector2(43, -7))
	check_eq(weld.auto_configure, false)


func test_slider_motor_drives_to_the_limit():
	var fields := {limit_enabled = true, motor_enabled = true, motor_target_velocity = 100.0}
	var cart := ball(Vector2.ZERO, [make(KitSliderJoint2D, fields)])
	steps(15)
	check_near(cart.get_component(KitSliderJoint2D).get_travel(), 25.0, 0.5)
	steps(60)
	check_near(cart.transform.position, Vector2(50, 0), 1.0)


func test_lower_limits_hold():
	var rail := {axis = Vector2.UP, limit_enabled = true, limit_lower = -20.0, limit_upper = 5.0}
	var cart := ball(Vector2.ZERO, [make(KitSliderJoint2D, rail)])
	var hinge := {anchor = Vector2(50, 0), angular_limit_enabled = true, angular_limit_lower = -0.3}
	var flap := ball(Vector2(200, 0), [make(KitPinJoint2D, hinge)])
	steps(90)
	check_near(cart.transform.position, Vector2(0, 20), 1.0)
	check_near(flap.transform.rotation, -0.3, 0.02)


func test_pin_motor_has_no_more_than_its_torque():
	var motor := {motor_enabled = true, motor_target_velocity = 99.0, motor_max_torque = 100.0}
	var wheel := ball(Vector2.ZERO, [make(KitPinJoint2D, motor)])
	steps(60)
	# A disc of 1 kg and 10 px has an inertia of 50 kg·px².
	check_near(wheel.get_component(KitRigidBody2D).angular_velocity, 2.0, 0.05)


func test_slow_motors_and_slow_kinematic_bodies_do_not_fall_asleep():
	var motor := {motor_enabled = true, motor_target_velocity = 0.1}
	var wheel := ball(Vector2.ZERO, [make(KitPinJoint2D, motor)])
	motor.motor_target_velocity = 1.0
	var cart := ball(Vector2(100, 0), [make(KitSliderJoint2D, motor)])
	var drift := {body_type = KitRigidBody2D.KINEMATIC, linear_velocity = Vector2(1, 0)}
	var lift := world.spawn([make(KitRigidBody2D, drift), KitBoxCollider2D.new()], Vector2(200, 0))
	steps(180)
	check_near(wheel.transform.rotation, 0.3, 0.01)
	check_near(cart.transform.position.x, 103.0, 0.1)
	check_near(lift.transform.position.x, 203.0, 0.1)
	wheel.get_component(KitJoint2D).motor_target_velocity = 0.0
	steps(60)
	check(wheel.get_component(KitRigidBody2D).sleeping, "a brake lets it sleep")


func test_more_solver_iterations_stretch_a_loaded_chain_less():
	var lengths := []
	for iterations in [4, 16]:
		world.clear()
		world.solver_iterations = iterations
		var link: KitEntity
		for index in 12:
			var pin = make(KitPinJoint2D, {other = link, anchor = Vector2(0, -10)})
			var body = make(KitRigidBody2D, {mass = 50.0 if index == 11 else 1.0})
			link = world.spawn([body, pin], Vector2(0, 20 * index))
		steps(90)
		lengths.append(link.transform.position.y)
	check(lengths[0] > 225.0 and lengths[1] < 222.0, str(lengths))


func test_given_rest_length_and_reference_angle_are_taken_up():
	world.gravity = Vector2.ZERO
	var spring = make(KitSpringJoint2D, {rest_length = 40.0, damping = 9.0})
	var weight := ball(Vector2(0, 100), [spring])
	var welded := ball(Vector2(200, 0), [make(KitFixedJoint2D, {reference_angle = 0.5})])
	steps(120)
	check_near(weight.transform.position.y, 40.0, 0.5)
	check_near(welded.transform.rotation, 0.5, 0.01)


func test_two_springs_share_a_load():
	var spring = make(KitSpringJoint2D, {damping = 6.0})
	var weight := ball(Vector2(0, 100), [spring, spring])
	steps(120)
	check_eq(weight.get_components(KitJoint2D).size(), 2)
	check_near(weight.transform.position.y, 100 + 980 / 40.0, 1.0)


func test_joint_ends_with_its_partner_and_returns_with_a_restore():
	var hook := world.spawn([])
	var hanging := ball(Vector2(0, 50), [make(KitFixedJoint2D, {other = hook})])
	var joint = hanging.get_component(KitJoint2D)
	steps()
	var snapshot := world.snapshot()
	hook.despawn()
	check(not hanging.has_component(KitJoint2D), "the joint is gone")
	joint.anchor = Vector2.ONE
	check_error("removed")
	steps(30)
	check(hanging.transform.position.y > 150.0, "it fell")

	world.restore(KitSnapshot.from_bytes(snapshot.to_bytes()))
	steps(30)
	check_eq(joint.other, hook)
	check_near(hanging.transform.position, Vector2(0, 50), 0.1)


func test_dead_foreign_and_own_partners_are_refused():
	var own := ball(Vector2.ZERO, [KitPinJoint2D.new()])
	var dead := world.spawn([])
	dead.despawn()
	var joint = own.get_component(KitPinJoint2D)
	for other in [dead, new_world().spawn([]), own]:
		joint.other = other
		check_error("`other` must be")
		check_eq(joint.other, null)


func test_overloaded_joint_is_announced_once_and_then_removed():
	var heard := []
	var note := func(joint: KitJoint2D): heard.append([joint.entity, joint.get_reaction_force()])
	world.joint_broken.connect(note)
	var lamp := ball(Vector2.ZERO, [make(KitPinJoint2D, {break_force = 1500.0})])
	steps(60)
	check_eq(heard, [])
	lamp.get_component(KitRigidBody2D).mass = 2.0
	steps(30)
	check_eq(heard.size(), 1)
	check_eq(heard[0][0], lamp)
	check_near(heard[0][1], Vector2(0, -1960), 1.0)
	check(not lamp.has_component(KitJoint2D) and lamp.transform.position.y > 100.0)


func test_listener_of_a_broken_joint_may_despawn_and_mend():
	var lamps := [0, 100, 200].map(
		func(x): return ball(Vector2(x, 0), [make(KitFixedJoint2D, {break_force = 10.0})])
	)
	var heard := []
	var react := func(joint: KitJoint2D):
		heard.append(joint.entity)
		joint.entity.add_component(KitFixedJoint2D.new())
		if lamps[1].is_alive():
			lamps[1].despawn()
	world.joint_broken.connect(react)
	steps(30)
	check_eq(heard, [lamps[0], lamps[2]])
	for lamp in heard:
		check_eq(lamp.get_components(KitJoint2D).size(), 1)
		check_near(lamp.transform.position.y, 0.0, 0.1)


func test_car_drives_on_its_wheel_joints():
	ground(40.0)
	var hull = make(KitBoxCollider2D, {size = Vector2(100, 10)})
	var car := world.spawn([KitRigidBody2D.new(), hull])
	var axle = make(KitWheelJoint2D, {other = car, motor_enabled = true})
	axle.motor_target_velocity = 10.0
	var wheels := [-40, 40].map(func(x): return ball(Vector2(x, 30), [axle]))
	steps(120)
	check_near(car.get_component(KitRigidBody2D).linear_velocity, Vector2(100, 0), 2.0)
	for wheel in wheels:
		check_near(wheel.get_component(KitWheelJoint2D).get_travel(), -490.0 / 200.0, 0.2)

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

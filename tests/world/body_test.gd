extends "twin_case.gd"
## Materials, conveyors and forces, against Godot's own bodies where those have the feature.

var _held: PhysicsMaterial


func after_each():
	Engine.time_scale = 1.0


func random_material() -> PhysicsMaterial:
	var values := {
		friction = randf_range(0.1, 0.9),
		rough = randf() < 0.4,
		bounce = randf_range(0.2, 0.7),
		absorbent = randf() < 0.25,
	}
	return make(PhysicsMaterial, values)


func coat(it: Twin, material: PhysicsMaterial):
	it.node.physics_material_override = material
	it.entity.get_component(KitCollider2D).physics_material = material


func body_of(it: Twin) -> KitRigidBody2D:
	return it.entity.get_component(KitRigidBody2D)


## A block that a constant force presses on a slab.
func pressed_block(at: Vector2) -> Array[Twin]:
	var base := twin("static", slab(Vector2(4000, 20)), at + Vector2(0, 20))
	var block := twin("dynamic", slab(Vector2(80, 20)), at)
	block.node.constant_force = Vector2(0, 600)
	body_of(block).constant_force = Vector2(0, 600)
	return [block, base]


func test_random_materials_rub_and_bounce_as_in_godot():
	var movers: Array[Twin] = []
	for row in 24:
		var at := Vector2(0, row * 400)
		var pair := pressed_block(at)
		pair[0].set_velocity(Vector2(400, 0))
		var wall := twin("static", slab(Vector2(200, 20)), at + Vector2(0, 100))
		var puck := twin("dynamic", slab(Vector2(20, 20)), at + Vector2(0, 140))
		puck.set_velocity(Vector2(0, -120))
		for each in pair + [wall, puck]:
			coat(each, random_material())
		movers.append_array([pair[0], puck])
	for i in 30:
		await tick()
	for mover in movers:
		check_near(body_of(mover).linear_velocity, mover.node.linear_velocity, 20.0, str(mover))


func test_colliders_follow_the_material_that_they_share():
	var material = make(PhysicsMaterial, {friction = 0.0})
	var blocks := [pressed_block(Vector2.ZERO)[0], pressed_block(Vector2(0, 200))[0]]
	for block in blocks:
		coat(block, material)
		block.set_velocity(Vector2(100, 0))
	steps(30)
	var earlier := world.snapshot()
	check_near(body_of(blocks[0]).linear_velocity.x, 100.0, 0.1)
	material.friction = 0.2
	for i in 2:
		steps(30)
		for block in blocks:
			check_near(body_of(block).linear_velocity.x, 40.0, 1.0)
		world.restore(earlier)


func test_material_is_let_go_with_its_last_collider():
	var material := PhysicsMaterial.new()
	var watched: WeakRef = weakref(material)
	var entity := world.spawn([make(KitBoxCollider2D, {physics_material = material})])
	material = null
	steps()
	entity.despawn()
	steps()
	check_eq(watched.get_ref(), null)


func test_other_resource_is_refused_as_a_material():
	var collider := KitBoxCollider2D.new()
	collider.set("physics_material", Curve.new())
	check_error("PhysicsMaterial")
	check_eq(collider.physics_material, null)


func test_material_survives_bytes_and_data():
	_held = make(PhysicsMaterial, {friction = 0.0, bounce = 1.0})
	_held.take_over_path("res://world/slippery.tres")
	world.spawn([make(KitBoxCollider2D, {physics_material = _held})], Vector2(50, 0))
	var puck := ball()
	puck.name = "puck"
	puck.get_component(KitRigidBody2D).linear_velocity = Vector2(100, 0)
	var copies := [new_world(), new_world()]
	copies[0].restore(KitSnapshot.from_bytes(world.snapshot().to_bytes()))
	copies[1].from_data(world.to_data())
	for copy in copies:
		world = copy
		steps(40)
		var body = world.find_by_name("puck").get_component(KitRigidBody2D)
		check_near(body.linear_velocity, Vector2(-100, 0), 0.1)


func test_constant_velocity_carries_a_block_as_a_static_body_does():
	var blocks: Array[Twin] = []
	for velocity in [Vector2(70, 0), Vector2(-40, 0), Vector2(0, -200)]:
		var pair := pressed_block(Vector2(0, blocks.size() * 400))
		for belt in [pair[1].node, pair[1].entity.get_component(KitCollider2D)]:
			belt.constant_linear_velocity = velocity
		blocks.append(pair[0])
	for i in 20:
		await tick()
	# Godot throws the last one up three steps later.
	for block in blocks:
		check_near(body_of(block).linear_velocity, block.node.linear_velocity, 32.0, str(block))


func test_surface_speed_can_be_reversed_under_a_sleeping_block():
	var pair := pressed_block(Vector2.ZERO)
	steps(60)
	check(body_of(pair[0]).sleeping)
	for speed in [50.0, -50.0]:
		pair[1].entity.get_component(KitCollider2D).surface_speed = speed
		steps(60)
		check_near(body_of(pair[0]).linear_velocity, Vector2(speed, 0), 0.1)


func test_centre_of_mass_and_constant_torque_act_as_in_godot():
	var plank := twin("dynamic", slab(Vector2(80, 20)))
	plank.node.center_of_mass_mode = RigidBody2D.CENTER_OF_MASS_MODE_CUSTOM
	plank.node.angular_damp_mode = RigidBody2D.DAMP_MODE_REPLACE
	for body in [plank.node, body_of(plank)]:
		body.center_of_mass = Vector2(30, 0)
		body.constant_torque = 2000.0
	for i in 60:
		await tick()
	check_near(body_of(plank).angular_velocity, plank.node.angular_velocity, 0.05)
	check_near(plank.position(), plank.node.position, 2.0)


func test_forces_do_not_pile_up_while_time_stands_still():
	world.auto_step = true
	var body: KitRigidBody2D = ball().get_component(KitRigidBody2D)
	await physics_frames(2)
	Engine.time_scale = 0.0
	await physics_frames(2)
	for i in 30:
		body.apply_central_force(Vector2(600, 0))
		body.apply_torque(600.0)
		await physics_frames(1)
	await physics_frames(1)
	Engine.time_scale = 1.0
	await physics_frames(3)
	check_eq([body.linear_velocity, body.angular_velocity], [Vector2.ZERO, 0.0])


func test_contact_tells_how_hard_the_hit_was_and_how_hard_a_body_rests():
	var impulses := []
	world.collision_started.connect(func(contact): impulses.append(contact.impulse))
	world.collision_ended.connect(func(contact): impulses.append(contact.impulse))
	ground()
	var values := {mass = 2.0, linear_velocity = Vector2(0, 100)}
	var weight := world.spawn([make(KitRigidBody2D, values), KitBoxCollider2D.new()])
	steps(70)
	world.gravity = Vector2(0, 600)
	steps(20)
	check_near(weight.get_contacts()[0].impulse, 20.0, 0.5)
	weight.despawn()
	check_eq(impulses.size(), 2)
	check_near(impulses[0], 200.0, 1.0)
	check_eq(impulses[1], 0.0)


func test_explosion_in_a_collision_callback_scatters_what_its_mask_holds():
	var near := ball(Vector2(60, 0))
	var unseen := ball(Vector2(-60, 0))
	unseen.get_component(KitCollider2D).collision_layer = 2
	var counts := []
	var explode := func(contact):
		contact.entity.despawn()
		counts.append(world.apply_radial_impulse(Vector2.ZERO, 100.0, 400.0, ~2))
	world.collision_started.connect(explode)
	ball(Vector2(0, 500))
	ball(Vector2(5, 500))
	steps()
	check_eq(counts, [1])
	check_near(near.get_component(KitRigidBody2D).linear_velocity, Vector2(200, 0), 0.01)
	check_eq(unseen.get_component(KitRigidBody2D).linear_velocity, Vector2.ZERO)
	check_eq(world.apply_radial_impulse(Vector2.ZERO, -1.0, 400.0), 0)
	check_error("radius")


func test_zone_pulls_and_damps_as_an_area_does():
	var values := {
		gravity = 300.0,
		gravity_point = true,
		gravity_point_center = Vector2(100, 50),
		gravity_point_unit_distance = 200.0,
		linear_damp = 0.5,
	}
	var area := twin("sensor", slab(Vector2(3000, 3000)))
	area.node.gravity_space_override = Area2D.SPACE_OVERRIDE_REPLACE
	area.node.linear_damp_space_override = Area2D.SPACE_OVERRIDE_REPLACE
	for property in values:
		area.node.set(property, values[property])
	area.entity.add_component(make(KitForceZone2D, values))
	var moon := twin("dynamic", slab(Vector2(10, 10)), Vector2(-300, 0))
	moon.node.gravity_scale = 1.0
	moon.node.linear_damp_mode = RigidBody2D.DAMP_MODE_COMBINE
	# Godot's area needs some steps to find the node.
	for i in 3:
		await tick()
	moon.teleport(Vector2(-300, 0))
	moon.set_velocity(Vector2(0, 150))
	for i in 90:
		await tick()
	check_near(moon.position(), moon.node.position, 6.0)
	check_near(body_of(moon).linear_velocity, moon.node.linear_velocity, 6.0)


func test_light_crate_floats_and_heavy_one_sinks():
	world.gravity = Vector2(0, 980)
	var water = make(KitForceZone2D, {fluid_density = 50.0, linear_damp = 3.0})
	var basin = make(KitBoxCollider2D, {size = Vector2(400, 2000), sensor = true})
	world.spawn([water, basin], Vector2(0, 1000))
	var crates := [1.0, 3.0].map(
		func(mass):
			var body = make(KitRigidBody2D, {mass = mass, fixed_rotation = true})
			return world.spawn([body, KitBoxCollider2D.new()], Vector2(mass * 40, -30))
	)
	steps(400)
	check_near(crates[0].transform.position.y, 0.0, 0.5)
	check(crates[1].transform.position.y > 400.0)

extends "world_case.gd"
## Entities that are switched off.

const Spy := preload("spy.gd")


func test_disabled_family_keeps_its_state_and_does_nothing():
	var sprite = make(KitSprite2D, {hframes = 100, fps = 60.0})
	var motion = make(KitMotion2D, {velocity = Vector2(60, 0), lifetime = 0.1, hit_radius = 5.0})
	var parent := ball(Vector2.ZERO, [Spy.new()])
	var child := parent.spawn_child([sprite, motion, Spy.new()], Vector2(50, 0))
	steps(2)
	parent.enabled = false
	var before := world.checksum()
	steps(30)
	check_eq(world.checksum(), before)
	check(child.enabled and not child.is_enabled_in_tree() and child.is_alive())
	check(not world.nearest(Vector2.ZERO, 500.0) and world.query([]).count() == 0)
	check_eq([world.query([]).with_disabled().count(), world.entity_count()], [2, 2])
	parent.enabled = true
	steps()
	check_eq([child.get_component(Spy).updates, child.get_component(KitSprite2D).frame], [3, 3])


func test_one_disabled_entity_among_thousands_is_left_out_of_bulk_writes():
	var places := PackedVector2Array()
	places.resize(3000)
	var batch := world.spawn_batch([make(KitMotion2D, {velocity = Vector2(60, 0)})], places)
	var entities := batch.entities()
	entities[1500].enabled = false
	entities[10].despawn()
	batch.add(KitTransform2D, "position", Vector2(0, 1))
	steps()
	var found: PackedVector2Array = batch.with_disabled().read(KitTransform2D, "position")
	check_eq([found.size(), found.count(Vector2(1, 1)), found[1499]], [2999, 2998, Vector2.ZERO])
	world.clear()
	check_eq(world.entity_count(), 0)


func test_behaviour_that_an_earlier_one_disables_misses_that_step():
	var switch_off := func(what, behaviour, _argument):
		if what == "update":
			behaviour.world.find_by_name("later").enabled = false
	world.spawn([make(Spy, {listener = switch_off})])
	var later := world.spawn([Spy.new()])
	later.name = "later"
	steps()
	check_eq(later.get_component(Spy).updates, 0)


func test_bullet_that_disables_itself_hits_once_and_can_be_fired_again():
	var heard := []
	var stop := func(what, behaviour, _argument):
		if what in ["started", "ended"]:
			heard.append(what)
		if what == "started":
			behaviour.entity.enabled = false
	for x in [40, 70]:
		world.spawn([KitBoxCollider2D.new()], Vector2(x, 0))
	var motion = make(KitMotion2D, {velocity = Vector2(6000, 0), hit_radius = 2.0})
	var bullet := world.spawn([motion, make(Spy, {listener = stop})])
	for shot in 3:
		steps(shot + 1)
		check_eq(heard, ["started", "ended"])
		heard.clear()
		bullet.transform.position = Vector2.ZERO
		bullet.enabled = true


func test_area_and_sensor_hear_the_same_of_a_body_that_is_disabled_and_enabled():
	world.auto_step = true
	world.gravity = Vector2.ZERO
	var heard := {area = [], sensor = []}
	var area := Area2D.new()
	var body = make(RigidBody2D, {gravity_scale = 0.0})
	for node in [area, body]:
		node.add_child(make(CollisionShape2D, {shape = CircleShape2D.new()}))
		add_child(node)
	area.body_entered.connect(func(_body): heard.area.append("in"))
	area.body_exited.connect(func(_body): heard.area.append("out"))
	world.spawn([make(KitCircleCollider2D, {sensor = true})])
	var entity := ball()
	world.collision_started.connect(func(_contact): heard.sensor.append("in"))
	world.collision_ended.connect(func(_contact): heard.sensor.append("out"))
	for is_enabled in [true, false, false, true]:
		entity.enabled = is_enabled
		body.process_mode = PROCESS_MODE_INHERIT if is_enabled else PROCESS_MODE_DISABLED
		await physics_frames(4)
		check_eq(heard.sensor, heard.area)
	check_eq(heard.sensor, ["in", "out", "in"])


func test_restore_and_load_bring_back_the_switch_and_the_variables():
	var entity := world.spawn([make(Spy, {updates = 7})])
	entity.name = "sleeper"
	entity.enabled = false
	var snapshot := world.snapshot()
	var data := world.to_data()
	entity.enabled = true
	steps(3)
	world.restore(snapshot)
	check_eq([entity.enabled, entity.get_component(Spy).updates], [false, 7])
	check(world.from_data(data).ok)
	steps(3)
	var loaded := world.find_by_name("sleeper")
	check_eq([world.entity_count(), loaded.enabled], [1, false])
	check_eq(loaded.get_component(Spy).updates, 7)

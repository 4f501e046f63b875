extends "twin_case.gd"
## Masks and sensors, against Godot's own bodies and areas.

const SOLID_KINDS := ["static", "kinematic", "dynamic", "character"]


func test_a_body_is_stopped_by_what_stops_godots():
	var lanes := []
	for i in 96:
		var height := i * 200.0
		var kind: String = ["dynamic", "character"][i % 2]
		var wall := twin(
			SOLID_KINDS[[0, 1, 3].pick_random()], slab(Vector2(20, 120)), Vector2(80, height)
		)
		var runner := twin(kind, random_shape(6, 14), Vector2(0, height))
		for each in [wall, runner]:
			each.set_layers(randi() % 4, randi() % 4)
		lanes.append(runner)
	for runner in lanes:
		runner.set_velocity(Vector2(randf_range(150, 300), 0))
	for frame in 60:
		await tick()
		for runner in lanes:
			runner.move_and_slide()
	var passed := 0
	for runner in lanes:
		check_eq(runner.position().x > 80, runner.node.position.x > 80, str(runner))
		passed += int(runner.position().x > 80)
	check(passed > 20 and passed < 76, "both outcomes came up")


func test_only_the_body_that_sees_the_other_gives_way_as_in_godot():
	var pairs := []
	for i in 32:
		var pair := []
		for side in [-1, 1]:
			var radius := randf_range(10, 30)
			var made := twin("dynamic", disc(radius), Vector2(side * 70, i * 200))
			made.set_layers(2 if side > 0 else 1, 3 if i & (2 if side > 0 else 1) else 0)
			made.set_velocity(Vector2(-side * randf_range(60, 200), 0))
			made.node.mass = randf_range(0.5, 5)
			made.entity.get_component(KitRigidBody2D).mass = made.node.mass
			pair.append(made)
		pairs.append(pair)
	for frame in 70:
		await tick()
	for pair in pairs:
		for each in pair:
			var velocity: Vector2 = each.entity.get_component(KitRigidBody2D).linear_velocity
			check_near(velocity, each.node.linear_velocity, 8.0, str(each))


func test_a_sensor_finds_what_an_area_finds():
	var all := []
	for i in 70:
		var kind: String = "sensor" if i % 2 else ["static", "kinematic", "character"].pick_random()
		var made := twin(kind, random_shape(8, 45), Vector2(randf(), randf()) * 300)
		made.set_layers(randi() % 8, randi() % 8)
		all.append(made)
	var open := {}
	world.collision_started.connect(func(it): open[[it.entity, it.other]] = true)
	world.collision_ended.connect(func(it): open.erase([it.entity, it.other]))
	var overlaps := 0
	for round_number in 6:
		for each in all:
			each.teleport(Vector2(randf(), randf()) * 300, randf() * TAU)
		for frame in 4:
			await tick()
		for own in all.filter(func(it): return it.node is Area2D):
			var found: Array = own.entity.get_overlapping_entities()
			for other in all.filter(func(it): return it != own):
				var expected: bool = own.senses(other) or other.senses(own)
				var pair := [own.entity, other.entity]
				var is_open := open.has(pair) or open.has([other.entity, own.entity])
				check_eq(
					[other.entity in found, is_open], [expected, expected], "%s, %s" % [own, other]
				)
				overlaps += int(expected)
	check(overlaps > 200, "enough overlaps came up")


func test_a_mover_hits_only_what_it_or_a_sensor_looks_for():
	var hits := []
	world.collision_started.connect(func(it): hits.append(it.other))
	var wall := world.spawn([make(KitBoxCollider2D, {collision_layer = 2})], Vector2(40, 0))
	var zone := {sensor = true, collision_layer = 2}
	var trap := world.spawn([make(KitBoxCollider2D, zone)], Vector2(80, 0))
	var shot := make(KitMotion2D, {velocity = Vector2(600, 0), hit_radius = 2.0}) as KitMotion2D
	world.spawn([shot])
	steps(15)
	check_eq(hits, [trap])
	shot.set_collision_mask_value(2, true)
	world.spawn([shot])
	steps(12)
	check_eq(hits, [trap, wall, trap])


func test_single_layers_are_set_as_on_godots_nodes():
	var area := Area2D.new()
	add_child(area)
	var parts := [KitBoxCollider2D.new(), KitMotion2D.new()]
	var entity := world.spawn(parts)
	parts += [entity.get_component(KitCollider2D), entity.get_component(KitMotion2D)]
	for i in 200:
		var field: String = ["collision_layer", "collision_mask"].pick_random()
		var number := randi_range(1, 32)
		var value := randf() < 0.5
		area.call("set_%s_value" % field, number, value)
		for part in parts:
			part.call("set_%s_value" % field, number, value)
			check_eq(
				[part.get(field), part.call("get_%s_value" % field, number)],
				[area.get(field), value]
			)
	for number in [0, 33]:
		parts[0].set_collision_mask_value(number, true)
		check_error("`layer_number` must be")
	check_eq(parts[0].collision_mask, area.collision_mask)


func test_contacts_can_be_asked_for_inside_a_callback_and_without_one():
	world.gravity = Vector2(0, 980)
	var floor_entity := ground()
	var zone := world.spawn([make(KitBoxCollider2D, {sensor = true})], Vector2(0, 80))
	var dropped := ball(Vector2(0, 60))
	steps(60)
	var contacts: Array[KitContact2D] = dropped.get_contacts()
	check_eq(contacts.map(func(it): return it.other), [floor_entity, zone])
	check_eq([contacts[0].entity, contacts[0].normal], [dropped, Vector2.UP])
	check_eq(Array(zone.get_overlapping_entities()), [dropped])

	var seen := []
	world.collision_started.connect(
		func(_contact):
			for inside in zone.get_overlapping_entities():
				seen.append(inside)
				inside.despawn()
	)
	var post := world.spawn([KitCircleCollider2D.new()], Vector2(15, 75))
	steps()
	check_eq(seen.slice(0, 2), [dropped, post])
	check_eq([zone.get_contacts().size(), floor_entity.get_contacts().size()], [0, 0])
	dropped.get_contacts()
	check_error("KitEntity.get_contacts")

extends "world_case.gd"

var level: Node2D
var colliders: KitNodeColliders2D


func before_each():
	super()
	level = Node2D.new()
	colliders = KitNodeColliders2D.new()
	level.add_child(colliders)
	add_child(level)


## A body or an area with one shape, by default a slab whose top is at its position.
func place(type, at := Vector2.ZERO, properties := {}, shape: Shape2D = null) -> CollisionObject2D:
	var object: CollisionObject2D = make(type, properties)
	var part := CollisionShape2D.new()
	part.shape = shape if shape else make(RectangleShape2D, {size = Vector2(400, 20)})
	part.position.y = 0 if shape else 10
	object.position = at
	object.add_child(part)
	level.add_child(object)
	return object


func crate(at: Vector2) -> KitEntity:
	return world.spawn([KitRigidBody2D.new(), KitBoxCollider2D.new()], at)


func velocity(entity: KitEntity) -> Vector2:
	return entity.get_component(KitRigidBody2D).linear_velocity


func ground_at(x: float) -> float:
	var hit := world.raycast(Vector2(x, -500), Vector2(x, 500))
	return snappedf(hit.point.y, 0.01) if hit else INF


func test_level_is_solid_as_soon_as_it_is_in_the_tree():
	remove_child(level)
	var wall := place(StaticBody2D, Vector2(0, 50), {name = "Wall"})
	add_child(level)
	var entity := world.raycast(Vector2.ZERO, Vector2(0, 99)).entity
	check_eq([entity.source_node, entity.name, colliders.find_entity(wall)], [wall, "Wall", entity])
	check(entity.has_component(KitNodeBody2D) and not entity.has_component(KitRigidBody2D))
	check(ball().source_node == null and colliders.find_entity(level) == null)


func test_bullet_hits_a_player_and_leads_back_to_it():
	var player := place(CharacterBody2D, Vector2(100, 0), {}, CapsuleShape2D.new())
	world.spawn([make(KitMotion2D, {velocity = Vector2(600, 0), hit_radius = 2.0})])
	var heard := []
	world.collision_started.connect(
		func(it): heard.append_array([it.entity.source_node, it.other.source_node])
	)
	steps(20)
	check(heard.size() == 2 and player in heard and null in heard, str(heard))


func test_world_boundary_and_separation_ray_hold_bodies():
	var slope = make(WorldBoundaryShape2D, {normal = Vector2(0.6, -0.8), distance = -80.0})
	place(StaticBody2D, Vector2(0, 20), {}, slope)
	place(CharacterBody2D, Vector2(-900, -700), {rotation = PI / 2}, SeparationRayShape2D.new())
	steps()
	check_eq([ground_at(0), ground_at(400)], [120.0, 420.0])
	check_eq(world.overlap_point(Vector2(-5000, 5000)).size(), 1)
	var resting := crate(Vector2(-910, -711))
	steps(30)
	check_near(resting.transform.position.y, -710.0, 0.5)


func test_one_way_shape_stops_only_what_lands_on_it():
	var ledge := place(StaticBody2D)
	ledge.get_child(0).one_way_collision = true
	var jumper := crate(Vector2(0, 60))
	jumper.get_component(KitRigidBody2D).linear_velocity.y = -500
	steps(120)
	check_near(jumper.transform.position.y, -10.0, 0.5)
	ledge.get_child(0).scale.y = -1
	steps(40)
	check(jumper.transform.position.y > 100, "upside down, it lets the crate fall")


func test_area_is_a_sensor_that_follows_its_switches():
	var area := place(Area2D, Vector2.ZERO, {collision_layer = 2, collision_mask = 1})
	var falling := ball(Vector2(0, -20))
	var heard := []
	world.collision_started.connect(func(_contact): heard.append(true))
	steps(40)
	check(heard == [true] and falling.transform.position.y > 100)
	area.monitoring = false
	area.monitorable = false
	var sensor := colliders.find_entity(area).get_component(KitCollider2D)
	check_eq([sensor.sensor, sensor.collision_layer, sensor.collision_mask], [true, 0, 0])


func test_area_pulls_and_slows_entities_as_it_does_bodies_of_godot():
	var overrides := [
		{
			gravity_space_override = Area2D.SPACE_OVERRIDE_REPLACE,
			gravity_direction = Vector2(1, -1)
		},
		{gravity_space_override = Area2D.SPACE_OVERRIDE_COMBINE, gravity_point = true},
		{linear_damp_space_override = Area2D.SPACE_OVERRIDE_REPLACE, linear_damp = 2.0},
	]
	for properties in overrides:
		properties.merge({rotation = 1.0, scale = Vector2(1, -1), monitoring = false})
		var area := place(Area2D, Vector2.ZERO, properties, make(CircleShape2D, {radius = 900.0}))
		colliders.ignored_layers = 2
		var twin := place(RigidBody2D, Vector2(300, 0), {collision_layer = 3}, CircleShape2D.new())
		await physics_frames(3)
		twin.linear_velocity = Vector2.ZERO
		var entity := ball(twin.position)
		await physics_frames(30)
		steps(30)
		var speed: float = twin.linear_velocity.length()
		check_near(velocity(entity), twin.linear_velocity, speed * 0.08, str(properties))
		area.gravity_space_override = Area2D.SPACE_OVERRIDE_DISABLED
		area.linear_damp_space_override = Area2D.SPACE_OVERRIDE_DISABLED
		check(not colliders.find_entity(area).has_component(KitForceZone2D), "the zone goes")
		area.free()
		twin.free()
		entity.despawn()


func test_material_and_constant_velocities_act():
	var rubber: PhysicsMaterial = make(PhysicsMaterial, {bounce = 1.0})
	place(StaticBody2D, Vector2(-1000, 0), {physics_material_override = rubber})
	place(StaticBody2D, Vector2.ZERO, {constant_linear_velocity = Vector2(-60, 0)})
	var arm := place(StaticBody2D, Vector2(4000, 100), {constant_angular_velocity = 0.4})
	arm.get_child(0).position.y = -90
	var bodies := [ball(Vector2(-1000, -110)), crate(Vector2(0, -10)), crate(Vector2(4000, -10))]
	steps(20)
	check_near(Vector2(velocity(bodies[1]).x, velocity(bodies[2]).x), Vector2(-60, 40), 3.0)
	steps(34)
	check_near(bodies[0].transform.position.y, -110.0, 6.0)


func test_moving_body_carries_its_load_and_a_jump_flings_nothing():
	var lift := place(AnimatableBody2D, Vector2.ZERO, {sync_to_physics = false})
	var cargo := crate(Vector2(0, -10))
	steps(100)
	for i in 60:
		lift.position += Vector2(1, -1)
		steps()
	check_near(cargo.transform.position, Vector2(58, -70), 3.0)
	steps(60)
	lift.scale.x = -1
	steps(5)
	check_near(velocity(cargo), Vector2.ZERO, 1.0, "after a flip")
	lift.position.y -= 1000
	steps()
	check_near(velocity(cargo), Vector2.ZERO, 20.0, "after a jump")


func test_rigid_body_of_godot_is_followed_as_it_falls():
	var rock := place(RigidBody2D, Vector2.ZERO, {}, CircleShape2D.new())
	await physics_frames(20)
	steps()
	check(rock.position.y > 20)
	check_near(ground_at(0), rock.position.y - 10, 0.01)


func test_sleeper_falls_when_its_floor_is_disabled_moved_or_freed():
	var changes := [
		func(it): it.get_child(0).disabled = true,
		func(it): it.collision_layer = 2,
		func(it): it.position.x += 350,
		func(it): it.get_child(0).shape.size.x = 10,
		func(it): it.get_child(0).free(),
		func(it): it.process_mode = PROCESS_MODE_DISABLED,
		func(it): it.free(),
	]
	for i in changes.size():
		var slab := place(StaticBody2D, Vector2(i * 2000, 0))
		var sleeper := crate(Vector2(i * 2000 + 100, -10))
		steps(200)
		check(sleeper.get_component(KitRigidBody2D).sleeping, "a level at rest wakes nothing")
		changes[i].call(slab)
		steps(30)
		check(sleeper.transform.position.y > 50, "change %d" % i)
		sleeper.despawn()


func test_edited_shape_keeps_its_contacts_and_a_leaving_node_ends_them():
	var slab := place(StaticBody2D)
	crate(Vector2(0, -10))
	var ended := []
	world.collision_ended.connect(
		func(it): ended.append_array([it.entity.source_node, it.other.source_node])
	)
	steps(5)
	slab.get_child(0).shape.size.x = 300
	steps(5)
	check_eq(ended, [])
	level.remove_child(slab)
	check(slab in ended and world.entity_count() == 1, "the end leads to the node")
	slab.free()


func test_node_may_be_freed_or_added_inside_a_collision():
	var slabs := [place(StaticBody2D)]
	var falling := ball(Vector2(0, -20))
	var move_down := func(_contact):
		if slabs.size() < 3:
			slabs[-1].free()
			slabs.append(place(StaticBody2D, Vector2(0, slabs.size() * 100)))
			colliders.update()
	world.collision_started.connect(move_down)
	steps(200)
	check_near(falling.transform.position.y, 190.0, 0.5)
	check_eq(world.entity_count(), 2)


func test_concave_polygon_is_one_collider_and_shapes_from_code_count():
	var body := StaticBody2D.new()
	var notch := [Vector2(0, 0), Vector2(20, 30), Vector2(40, 0), Vector2(40, 50), Vector2(0, 50)]
	body.add_child(make(CollisionPolygon2D, {polygon = PackedVector2Array(notch)}))
	level.add_child(body)
	check_eq(colliders.find_entity(body).get_components(KitCollider2D).size(), 1)
	var id := body.create_shape_owner(body)
	body.shape_owner_add_shape(id, CircleShape2D.new())
	steps()
	check_eq([ground_at(20), ground_at(0)], [30.0, -10.0])
	body.remove_shape_owner(id)
	steps()
	check_eq(ground_at(-5), INF)


func test_paused_node_stays_and_a_pooled_one_is_there_only_while_in_use():
	var slab := place(StaticBody2D)
	slab.get_child(0).owner = slab
	var scene := PackedScene.new()
	scene.pack(slab)
	get_tree().paused = true
	steps()
	get_tree().paused = false
	check_eq(world.entity_count(), 1)
	slab.free()
	var pool = make(KitPool, {scene = scene, container = level, initial_size = 2})
	level.add_child(pool)
	var first: Node2D = pool.acquire()
	steps()
	check_eq([world.entity_count(), ground_at(0)], [1, 0.0])
	pool.release(first)
	await frames(2)
	steps()
	check_eq(world.entity_count(), 0)
	var both := [pool.acquire(), pool.acquire()]
	steps()
	check(first in both and world.entity_count() == 2, "the pool uses the node again")


func test_overlapping_scopes_mirror_a_node_once():
	var player := place(CharacterBody2D)
	var own := KitNodeColliders2D.new()
	player.add_child(own)
	place(StaticBody2D)
	var viewport := SubViewport.new()
	viewport.add_child(StaticBody2D.new())
	level.add_child(viewport)
	steps()
	check_eq(world.entity_count(), 2)
	var entity := own.find_entity(player)
	colliders.free()
	steps()
	check_eq([world.entity_count(), own.find_entity(player)], [1, entity])


func test_ignored_layers_are_left_out():
	place(StaticBody2D, Vector2.ZERO, {collision_layer = 5})
	colliders.ignored_layers = 4
	steps()
	check_eq(world.entity_count(), 0)
	colliders.ignored_layers = 2
	steps()
	check_eq(world.entity_count(), 1)


func test_every_change_reaches_a_large_level():
	var tile := RectangleShape2D.new()
	for i in 3000:
		place(StaticBody2D, Vector2(i * 30, 10), {}, tile)
	steps(2)
	level.get_child(2001).position.y = 20
	level.get_child(2002).get_child(0).disabled = true
	steps(3)
	check_eq([ground_at(60000), ground_at(60030)], [10.0, INF])
	level.get_child(2003).get_child(0).shape = make(CircleShape2D, {radius = 4.0})
	tile.size.y = 30
	steps()
	check_eq(ground_at(0), -5.0)
	level.get_child(2004).get_child(0).shape = make(CircleShape2D, {radius = 3.0})
	colliders.find_entity(level.get_child(2004))
	check_eq(ground_at(60090), 7.0)
	level.get_child(2005).get_child(0).shape = make(CircleShape2D, {radius = 2.0})
	steps(47)
	check_eq([ground_at(60060), ground_at(60120)], [6.0, 8.0])


func test_unfit_node_is_reported_once_and_an_empty_one_not_at_all():
	var huge := place(StaticBody2D, Vector2.ZERO, {}, make(CircleShape2D, {radius = 1e9}))
	place(StaticBody2D, Vector2.ZERO, {}, ConvexPolygonShape2D.new())
	place(StaticBody2D, Vector2.ZERO, {}, make(SegmentShape2D, {b = Vector2.ZERO}))
	place(StaticBody2D, Vector2.ZERO, {scale = Vector2.ZERO})
	steps(3)
	check_error("`radius`")
	check_eq(ground_at(0), INF)
	huge.get_child(0).shape.radius = 5.0
	steps()
	check_eq(ground_at(0), -5.0)


func test_next_step_undoes_a_despawn_and_a_clear():
	var slab := place(StaticBody2D)
	var uuid := colliders.find_entity(slab).uuid
	for act in [world.find_by_uuid(uuid).despawn, world.clear]:
		act.call()
		check_eq(ground_at(0), INF)
		steps()
		check_eq([world.entity_count(), world.find_by_uuid(uuid).source_node], [1, slab])


func test_nodes_are_the_truth_after_a_restore():
	var gone := place(StaticBody2D, Vector2(1000, 0), {name = "Gone"})
	var shrunk := place(StaticBody2D)
	steps()
	var snapshot := world.snapshot()
	gone.free()
	shrunk.get_child(0).shape.size.y = 10
	place(StaticBody2D, Vector2(2000, 0), {name = "New"})
	steps()
	world.restore(snapshot)
	check_eq([0, 1000, 2000].map(ground_at), [0.0, 0.0, INF])
	steps()
	check_eq([0, 1000, 2000].map(ground_at), [5.0, INF, 0.0])


func test_replay_is_exact_here_and_in_another_world():
	var lift := place(AnimatableBody2D, Vector2.ZERO, {sync_to_physics = false})
	place(StaticBody2D, Vector2(300, 100))
	for i in 6:
		crate(Vector2(120 + i * 15, -15 - i * 22))
	steps(10)
	var bytes := world.snapshot().to_bytes()
	var checksums := []
	for play in 3:
		if play == 2:
			remove_child(level)
			world.free()
			world = new_world()
			add_child(level)
		if play > 0:
			world.restore(KitSnapshot.from_bytes(bytes))
		for i in 60:
			lift.transform = Transform2D(i * 0.005, Vector2(i, 0))
			steps()
		checksums.append(world.checksum())
	check_eq(checksums.count(checksums[0]), 3)


func test_load_keeps_the_entities_and_what_refers_to_them():
	var beam := place(StaticBody2D, Vector2(0, -100), {name = "Beam"})
	var entity := colliders.find_entity(beam)
	place(StaticBody2D, Vector2(0, 300))
	steps()
	ball(Vector2.ZERO, [make(KitPinJoint2D, {other = entity})]).name = "lamp"
	var data := world.to_data()
	check_eq(data.entities.size(), 1)
	check_eq(world.from_data(data).message, "")
	check_eq(
		[world.entity_count(), world.find_by_name("lamp").get_component(KitPinJoint2D).other],
		[3, entity]
	)
	beam.free()
	var result := world.from_data(data)
	check(result.ok and entity.uuid in result.message, "a save loads although its node is gone")
	check(not world.find_by_name("lamp").has_component(KitPinJoint2D), "the joint goes with it")


func test_warns_of_tiles_that_it_does_not_mirror():
	var layer: TileMapLayer = make(TileMapLayer, {name = "Ground", tile_set = TileSet.new()})
	level.add_child(layer)
	check_eq(colliders._get_warning(), "")
	layer.tile_set.add_physics_layer()
	check("Ground" in colliders._get_warning())
	layer.add_child(KitTileMapCollider2D.new())
	check_eq(colliders._get_warning(), "")

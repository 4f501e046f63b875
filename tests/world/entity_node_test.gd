extends "entity_node_case.gd"


class Hooked:
	extends KitEntity2D
	static var sightings := []

	func _on_pool_acquire():
		sightings.append(entity != null)

	func _on_pool_release():
		sightings.append(entity != null)


func test_the_node_and_its_children_follow_the_entity():
	var crate := node([KitRigidBody2D.new()], {name = "Crate", position = Vector2(5, 0)})
	var camera := Camera2D.new()
	crate.add_child(camera)
	steps(30)
	check(world.find_by_name("Crate") == crate.entity and crate.entity.node == crate)
	check_near(camera.global_position, Vector2(5, 122.5), 2.0)
	check_eq(crate.position, crate.entity.transform.position)


func test_positions_are_relative_to_the_world_through_any_parents():
	world.position = Vector2(1000, 0)
	var arm := holder({position = Vector2(0, 50), rotation = PI / 2}, self)
	var marker := node([], {position = Vector2(10, 0)}, arm)
	check_near(marker.entity.transform.position, Vector2(-1000, 60), 0.001)
	marker.entity.transform.position = Vector2(1, 2)
	steps()
	check_near(marker.global_position, Vector2(1001, 2), 0.001)


func test_moving_a_following_node_teleports_its_entity():
	var marker := node([])
	marker.position = Vector2(30, 40)
	check_eq(marker.entity.transform.position, Vector2(30, 40))


func test_bullets_hit_a_player_that_its_entity_follows():
	var player := CharacterBody2D.new()
	add_child(player)
	var hurtbox := node(
		[KitCircleCollider2D.new()], {sync_mode = KitEntity2D.ENTITY_FOLLOWS_NODE}, player
	)
	hurtbox.collision_started.connect(func(it): heard.append([it.entity.node, it.other]))
	hurtbox.collision_ended.connect(func(it): heard.append(["ended", it.other]))
	var motion = make(KitMotion2D, {velocity = Vector2(600, 0), hit_radius = 2.0})
	var bullet := world.spawn([motion], Vector2(0, 200))
	player.position = Vector2(100, 200)
	steps(20)
	check(heard == [[hurtbox, bullet], ["ended", bullet]])


func test_own_components_replace_the_prefabs():
	var prefab := KitPrefab.new()
	prefab.components = [make(KitRigidBody2D, {mass = 2.0}), KitSprite2D.new()]
	var entity := node([make(KitRigidBody2D, {mass = 5.0})], {prefab = prefab}).entity
	check_eq(
		[entity.get_component(KitRigidBody2D).mass, entity.has_component(KitSprite2D)], [5.0, true]
	)


func test_the_entity_waits_while_the_node_is_outside_the_tree_and_goes_when_it_is_freed():
	var marker := node([KitCircleCollider2D.new()])
	marker.despawned.connect(func(): heard.append("despawned"))
	var first := marker.entity
	world.remove_child(marker)
	check(marker.entity == first and world.overlap_point(Vector2.ZERO).is_empty())
	marker.position = Vector2(50, 0)
	world.add_child(marker)
	check(world.overlap_point(Vector2(50, 0)) == [first])
	world.remove_child(marker)
	marker.free()
	check(heard.is_empty() and first.despawn_reason == KitEntity.DESPAWN_REASON_NODE_FREED)


func test_a_despawn_frees_the_node_unless_told_otherwise():
	var freed := node([])
	var kept := node([], {free_on_despawn = false})
	kept.despawned.connect(func(): heard.append(kept.entity == null))
	world.clear()
	await frames(2)
	check(not is_instance_valid(freed) and heard == [true] and kept.is_inside_tree())


func test_a_pooled_node_has_an_entity_only_while_in_use():
	var template := KitEntity2D.new()
	template.components = [KitRigidBody2D.new()]
	var scene := PackedScene.new()
	scene.pack(template)
	template.free()
	Pools.register(scene, world, 3)
	await frames(5)
	check_eq(world.entity_count(), 0, "idle nodes")
	for use in 5:
		var crate: KitEntity2D = Pools.acquire(scene)
		crate.position = Vector2(use, 0)
		steps(30)
		check_near(crate.position, Vector2(use, 122.5), 2.0)
		if use % 2 == 0:
			Pools.release(crate)
		else:
			crate.entity.despawn()
		check(world.entity_count() == 0 and not Pools.is_active(crate))
	Pools.unregister(scene)


func test_a_pooled_nodes_script_has_hooks_of_its_own_that_see_the_entity():
	var template := Hooked.new()
	var scene := PackedScene.new()
	scene.pack(template)
	template.free()
	Pools.register(scene, world, 1)
	for use in 2:
		Pools.release(Pools.acquire(scene))
		check_eq(world.entity_count(), 0)
	check_eq(Hooked.sightings, [true, true, true, true])
	Pools.unregister(scene)


func test_components_take_any_array_of_resources():
	var plain := [KitRigidBody2D.new()]
	var narrow: Array[KitComponent] = [KitRigidBody2D.new()]
	for holder in [KitPrefab.new(), node([])]:
		for components in [plain, narrow]:
			holder.components = components
			check(holder.components == components and holder.components.is_typed())
		holder.components = [KitRigidBody2D]
		check_error("components: element 0 is no Resource")
		check(holder.components == narrow)


func test_a_restore_moves_the_node_back():
	var crate := node([KitRigidBody2D.new()])
	var snapshot := world.snapshot()
	steps(10)
	world.restore(snapshot)
	check_eq(crate.position, Vector2.ZERO)


func test_a_snapshot_and_a_checksum_see_a_node_that_was_just_moved():
	var crate := node([KitRigidBody2D.new()])
	var before := world.checksum()
	crate.position = Vector2(30, 0)
	check(world.checksum() != before, "the checksum changed")
	crate.position = Vector2(70, 0)
	var snapshot := world.snapshot()
	steps(10)
	world.restore(snapshot)
	check_eq(crate.position, Vector2(70, 0))


func test_a_node_with_no_single_world_says_so():
	new_world()
	check_eq(node([], {}, self).entity, null)
	check_error("has 2 to choose from")


func test_position_is_never_stale():
	var hero := node([KitCharacter2D.new(), KitCircleCollider2D.new()])
	var hat := node([], {position = Vector2(0, -20)}, hero)
	var transform := hero.entity.transform
	var character: KitCharacter2D = hero.entity.get_component(KitCharacter2D)
	var characters := world.query([KitCharacter2D])
	character.velocity = Vector2(600, 0)
	for move in [
		character.move_and_slide,
		transform.teleport.bind(Vector2(5, 5)),
		transform.set.bind(&"position", Vector2(1, 2)),
		characters.add.bind(KitTransform2D, &"position", Vector2.ONE),
		hero.entity.attach_to.bind(world.spawn([], Vector2(70, 0)), Vector2.ONE),
		func(): hero.entity.parent.transform.position.y = 30.0,
	]:
		var before := hero.position
		move.call()
		check(hero.position != before and hero.position == transform.position, str(move))
		check_near(hat.global_position, hat.entity.transform.position, 0.001)


func test_a_mirrored_node_keeps_its_numbers_while_its_entity_moves():
	var crate := node([KitMotion2D.new()], {scale = Vector2(-1, 1)})
	crate.entity.get_component(KitMotion2D).velocity = Vector2(60, 0)
	steps(5)
	check_eq([crate.scale, crate.rotation], [Vector2(-1, 1), 0.0])


func test_nested_nodes_make_a_hierarchy_unless_they_lead():
	var hero := node([make(KitMotion2D, {velocity = Vector2(60, 0)})])
	var sword := node([], {position = Vector2(0, 30)}, holder({}, hero))
	var sensor := node([], {sync_mode = KitEntity2D.ENTITY_FOLLOWS_NODE}, hero)
	var stone := node([make(KitRigidBody2D, {gravity_scale = 0.0})], {}, hero)
	check(sword.entity.parent == hero.entity and sensor.entity.parent == null)
	steps(60)
	check_near(sword.entity.transform.position, Vector2(60, 30), 0.001)
	check_near(sensor.entity.transform.position, Vector2(60, 0), 0.001)
	check_near(stone.global_position, Vector2.ZERO, 0.001)
	check_eq(sword.position, Vector2(0, 30))
	sensor.sync_mode = KitEntity2D.NODE_FOLLOWS_ENTITY
	sword.top_level = true
	check(sensor.entity.parent == hero.entity and sword.entity.parent == null)


func test_a_node_stays_with_an_entity_that_the_game_took_from_its_parent():
	var hero := node([make(KitMotion2D, {velocity = Vector2(60, 0)})])
	var sword := node([], {position = Vector2(0, 30)}, hero)
	sword.entity.parent = null
	steps(60)
	await frames(2)
	check_near(sword.global_position, Vector2(0, 30), 0.001)


func test_a_node_that_was_taken_from_its_parent_outlives_it():
	var hero := node([])
	var sword := node([TimeSlow.new()], {}, hero)
	sword.entity.get_component(TimeSlow).factor = 3.0
	hero.remove_child(sword)
	hero.entity.despawn()
	node([], {position = Vector2(9, 0)}).add_child(sword)
	check_eq(sword.entity.get_component(TimeSlow).factor, 3.0)
	check_eq(sword.entity.transform.position, Vector2(9, 0))


func test_reparent_keeps_the_entity_and_its_speed():
	var crate := node([make(KitRigidBody2D, {linear_velocity = Vector2(60, 0)})])
	var entity := crate.entity
	steps(10)
	var place := crate.position
	crate.reparent(holder({position = Vector2(100, 0), rotation = 1.0}))
	check(crate.entity == entity and entity.enabled)
	check_near(entity.transform.position, place, 0.001)
	check_near(entity.get_component(KitRigidBody2D).linear_velocity.x, 60.0, 0.001)


func test_a_world_that_leaves_the_tree_or_is_disabled_keeps_its_entities_enabled():
	var crate := node([])
	var sum := world.checksum()
	remove_child(world)
	check_eq(world.checksum(), sum)
	add_child(world)
	world.process_mode = Node.PROCESS_MODE_DISABLED
	check_eq(world.checksum(), sum)
	crate.process_mode = Node.PROCESS_MODE_DISABLED
	world.process_mode = Node.PROCESS_MODE_INHERIT
	check(not crate.entity.enabled)


func test_an_entity_that_the_game_disabled_stays_so():
	var crate := node([])
	crate.entity.enabled = false
	crate.reparent(holder())
	check(not crate.entity.enabled)


func test_one_listening_node_among_hundreds_hears_its_collision():
	for i in 200:
		node([KitCircleCollider2D.new()], {position = Vector2(i * 50, 0)})
	steps(2)
	world.get_child(150).collision_started.connect(heard.append)
	ball(Vector2(150 * 50, -15))
	steps(2)
	check_eq(heard.size(), 1)


func test_a_pooled_family_is_reused_whole_and_prewarming_runs_no_script():
	var root := KitEntity2D.new()
	node([TimeGun.new()], {name = "Turret"}, root)
	var scene := packed(root)
	Pools.register(scene, world, 1)
	await frames(3)
	check_eq(world.entity_count(), 0)
	for use in 3:
		var tank: KitEntity2D = Pools.acquire(scene)
		var turret: KitEntity2D = tank.get_node("Turret")
		check(turret.entity.parent == tank.entity and turret.entity.is_enabled_in_tree())
		tank.entity.despawn()
		check(turret.entity == null and not turret.is_queued_for_deletion())
		await frames(2)
	check_eq(world.entity_count(), 3, "one shell for each use")
	Pools.unregister(scene)


func test_an_animation_plays_on_the_fields_of_components():
	var circle := KitCircleCollider2D.new()
	var crate := node([KitSprite2D.new(), circle, circle, TimeSlow.new()], {name = "Crate"})
	var animation := Animation.new()
	var fields := {"KitSprite2D/frame": 10, "KitCircleCollider2D/1/radius": 30.0}
	fields["TimeSlow/factor"] = 2.0
	for field in fields:
		var track := animation.add_track(Animation.TYPE_VALUE)
		animation.track_set_path(track, "Crate:components/" + field)
		animation.track_insert_key(track, 0.0, crate.get("components/" + field))
		animation.track_insert_key(track, 1.0, fields[field])
	var player := AnimationPlayer.new()
	player.add_animation_library(&"", AnimationLibrary.new())
	player.get_animation_library(&"").add_animation(&"grow", animation)
	world.add_child(player)
	player.play(&"grow")
	player.seek(0.5, true)
	var radii := crate.entity.get_components(KitCircleCollider2D).map(func(it): return it.radius)
	check_eq([radii, circle.radius], [[10.0, 20.0], 10.0])
	check_eq(crate.entity.get_component(KitSprite2D).frame, 5)
	check_eq(crate.entity.get_component(TimeSlow).factor, 1.25)
	crate.free_on_despawn = false
	crate.entity.despawn()
	await frames(3)


func test_a_field_that_is_set_before_the_spawn_leaves_the_template_alone():
	var crate := KitEntity2D.new()
	crate.components = [KitCircleCollider2D.new()]
	crate.set("components/KitCircleCollider2D/radius", 4.0)
	world.add_child(crate)
	check_eq(crate.entity.get_component(KitCircleCollider2D).radius, 4.0)
	check_eq(crate.components[0].radius, 10.0)


func test_a_joint_finds_its_other_node_by_a_path_that_the_scene_keeps():
	var root := Node2D.new()
	var lamp := node([KitRigidBody2D.new(), KitPinJoint2D.new()], {name = "Lamp"}, root)
	lamp.set("components/KitPinJoint2D/other", ^"../Hook")
	node([], {name = "Hook"}, root)
	var scene := packed(root)
	for parent in [world, self]:
		root = scene.instantiate()
		parent.add_child(root)
		steps()
		lamp = root.get_node("Lamp")
		check(lamp.entity.get_component(KitPinJoint2D).other == root.get_node("Hook").entity)
	lamp.set("components/KitPinJoint2D/other", ^"../Nobody")
	steps(2)
	check_error('"../Nobody", from "Lamp", is no KitEntity2D')


func test_a_world_that_moves_takes_the_following_nodes_outside_it_along():
	var follower := node([], {}, self)
	var leader := node([], {sync_mode = KitEntity2D.ENTITY_FOLLOWS_NODE}, self)
	world.position = Vector2(100, 0)
	steps(2)
	check_eq(
		[follower.position, follower.entity.transform.position], [world.position, Vector2.ZERO]
	)
	check_eq([leader.position, leader.entity.transform.position], [Vector2.ZERO, -world.position])

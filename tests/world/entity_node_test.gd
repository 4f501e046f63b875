extends "world_case.gd"

var heard := []


class Hooked:
	extends KitEntity2D
	static var sightings := []

	func _on_pool_acquire():
		sightings.append(entity != null)

	func _on_pool_release():
		sightings.append(entity != null)


func node(components: Array, properties := {}, parent: Node = world) -> KitEntity2D:
	var made = make(KitEntity2D, properties)
	made.components.assign(components)
	parent.add_child(made)
	return made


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
	var holder = make(Node2D, {position = Vector2(0, 50), rotation = PI / 2})
	add_child(holder)
	var marker := node([], {position = Vector2(10, 0)}, holder)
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


func test_the_entity_lives_while_the_node_is_in_the_tree():
	var marker := node([])
	marker.despawned.connect(func(): heard.append("despawned"))
	var first := marker.entity
	world.remove_child(marker)
	check(not first.is_alive() and marker.entity == null)
	world.add_child(marker)
	check(marker.entity.is_alive() and heard.is_empty() and not marker.is_queued_for_deletion())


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

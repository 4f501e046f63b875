extends "entity_node_case.gd"


func new_level():
	world.free()
	world = new_world()
	for i in 4:
		node([KitCircleCollider2D.new()], {name = "Coin%d" % i, position = Vector2(i * 50, 0)})
	var hero := node([], {name = "Hero"})
	node([TimeSlow.new()], {name = "Sword", position = Vector2(0, 30)}, hero)


func test_nodes_whose_entities_were_gone_stay_gone_through_any_number_of_saves():
	new_level()
	world.get_node("Coin0").entity.despawn()
	world.get_node("Coin1").queue_free()
	world.get_node("Coin2").free()
	await frames(2)
	for session in 2:
		var data := world.to_data()
		new_level()
		world.get_node("Coin0").despawned.connect(heard.append.bind("despawned"))
		check(world.from_data(data).ok)
		await frames(2)
		check_eq(world.get_children().map(func(it): return it.name), [&"Coin3", &"Hero"])
		check_eq([world.entity_count(), heard], [3, []])


func test_a_node_that_a_patch_added_keeps_its_entity_and_its_parent():
	new_level()
	var data := world.to_data()
	new_level()
	var shield := node([], {name = "Shield", position = Vector2(5, 0)}, world.get_node("Hero"))
	var entity := shield.entity
	world.get_node("Hero").position = Vector2(100, 0)
	check(world.from_data(data).ok)
	check(shield.entity == entity and entity.parent == world.get_node("Hero").entity)
	check_eq(entity.transform.position, Vector2(5, 0))


func test_nested_nodes_get_their_saved_entities():
	new_level()
	world.get_node("Hero").position = Vector2(100, 0)
	world.get_node("Hero/Sword").rotation = 1.0
	var sum := world.checksum()
	var data := world.to_data()
	new_level()
	check(world.from_data(data).ok)
	await frames(2)
	var sword: KitEntity2D = world.get_node("Hero/Sword")
	check_eq(
		[world.checksum(), sword.global_position, sword.rotation], [sum, Vector2(100, 30), 1.0]
	)


func test_entity_assigned_tells_of_each_new_entity():
	var coin := KitEntity2D.new()
	coin.free_on_despawn = false
	coin.entity_assigned.connect(heard.append)
	world.add_child(coin)
	var snapshot := world.snapshot()
	world.restore(snapshot)
	check_eq(heard, [coin.entity])
	world.from_data(world.to_data())
	check(heard.size() == 2 and heard[1] == coin.entity and heard[1] != heard[0])
	coin.entity.despawn()
	world.restore(snapshot)
	check(heard.size() == 3 and heard[2] == heard[0] and heard[0].node == coin)
	coin.entity.transform.position.x = 4.0
	check_eq(coin.position.x, 4.0)


func test_a_node_that_was_disabled_when_saved_can_be_enabled_after_the_load():
	var coin := node([], {name = "Coin", process_mode = Node.PROCESS_MODE_DISABLED})
	check(world.from_data(world.to_data()).ok and not coin.entity.enabled)
	coin.process_mode = Node.PROCESS_MODE_INHERIT
	check(coin.entity.enabled)


func test_a_room_that_the_game_disables_again_after_a_load_can_be_enabled():
	new_level()
	world.get_node("Hero").process_mode = Node.PROCESS_MODE_DISABLED
	var data := world.to_data()
	new_level()
	world.from_data(data)
	world.get_node("Hero").process_mode = Node.PROCESS_MODE_DISABLED
	world.get_node("Hero").process_mode = Node.PROCESS_MODE_INHERIT
	check(world.get_node("Hero/Sword").entity.is_enabled_in_tree())


func test_a_node_that_is_about_to_be_freed_takes_no_restored_or_loaded_entity_along():
	new_level()
	var snapshot := world.snapshot()
	var data := world.to_data()
	world.get_node("Hero").entity.despawn()
	world.restore(snapshot)
	await frames(2)
	check_eq(world.entity_count(), 6)
	world.get_node("Coin0").queue_free()
	world.from_data(data)
	await frames(2)
	check_eq(world.entity_count(), 6)

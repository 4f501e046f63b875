extends "fixtures/streaming_case.gd"
## What becomes of the nodes that have a KitPersist.

const NOTHING := {"ferrokit_stream": 1}


func test_data_holds_only_what_differs_from_the_scenes():
	var text: ChunkText = ChunkText.new().critter("Props/Guard", HOME).entity("Coin", HOME)
	text.chest("Chest", Vector2(-20, 130), ["value", "bag", "position"]).save(file(0))
	await settle()
	check_eq(streamer.to_data(), NOTHING)
	thing("Chest").bag.append("key")
	await leave_and_return()
	var kept: Array = streamer.to_data().chunks["0,0"].groups
	check_eq([kept.size(), kept[0].nodes[0].key, thing("Chest").bag], [1, "0,0/Chest", ["key"]])
	thing("Chest").bag.clear()
	await go(FAR)
	check_eq(streamer.to_data(), NOTHING)


func test_what_ready_picks_at_random_stays():
	ChunkText.new().critter("Props/Guard", HOME, "rolls = true").save(file(0))
	await settle()
	var rolled: int = thing("Guard").value
	await leave_and_return()
	check_eq([thing("Guard").value, thing("Guard").restores], [rolled, 1])


func test_follower_outlives_its_chunk_and_later_comes_back_from_its_file():
	var text: ChunkText = ChunkText.new().chest("Props/Dog", HOME, ["position", "value"])
	text.node("Props/Dog/Collar", "Node2D", "unique_name_in_owner = true\nrotation = 1.0")
	text.chest("Props/Dog/Flea", Vector2.ONE).chest("Props/Dog/Tick", Vector2.ONE).save(file(0))
	await settle()
	var dog := thing("Dog")
	dog.scale.x = -1
	thing("Flea").value = 2
	thing("Tick").queue_free()
	for x in range(100, 600, 100):
		place(dog, HOME + Vector2(x, 0))
		await go(point(dog))
	check_eq([thing("Dog"), dog.get_parent(), dog.scale], [dog, streamer, Vector2(-1, 1)])
	check(dog.has_node("%Collar"))

	await go(HOME)
	check_eq([things("Dog"), things("Flea")], [[], []])
	await save_and_load()
	await go(Vector2(550, 50))
	check_eq([point(thing("Dog")), thing("Flea").value, things("Tick")], [Vector2(550, 50), 2, []])
	check_near(thing("Dog").get_node("%Collar").rotation, 1.0, 0.001)

	place(thing("Dog"), Vector2(60, 60))
	await settle()
	await go(HOME)
	check_eq([thing("Dog").get_parent().name, point(thing("Dog"))], [&"Props", Vector2(60, 60)])


func test_walkers_in_a_room_that_is_kept_go_their_own_ways():
	ChunkText.new().chest("Room", Vector2.ZERO).critter("Room/Guard", HOME).save(file(0))
	await settle()
	thing("Room").value = 1
	place(thing("Guard"), Vector2(180, 50))
	await go(Vector2(290, 50))
	check_eq([things("Room"), point(thing("Guard"))], [[], Vector2(180, 50)])
	await go(HOME)
	check_eq([thing("Room").value, point(thing("Guard"))], [1, Vector2(180, 50)])


func test_item_that_is_carried_off_or_handed_over_is_not_doubled():
	var text: ChunkText = ChunkText.new().critter("Guard", HOME)
	text.chest("Props/Sword", HOME).chest("Shield", HOME).save(file(0))
	await settle()
	thing("Sword").reparent(target)
	thing("Shield").reparent(thing("Guard"))
	thing("Shield").value = 3
	await leave_and_return()
	check_eq([thing("Sword").get_parent(), thing("Shield").get_parent()], [target, thing("Guard")])
	thing("Sword").reparent(streamer.get_chunk(Vector2i.ZERO))
	await leave_and_return()
	await save_and_load()
	check_eq(
		[point(thing("Sword")), point(thing("Shield")), thing("Shield").value], [HOME, HOME, 3]
	)


func test_what_a_chunk_spawns_when_it_is_ready_is_made_once():
	var nest := 'script = ExtResource("nest")\nposition = Vector2(5, 5)'
	ChunkText.new().node("Props/Nest", "Node2D", nest).save(file(0))
	await settle()
	thing("chick0").value = 5
	thing("chick1").free()
	entity("egg").transform.position.x = 9
	await leave_and_return()
	await save_and_load()
	check_eq(
		[thing("chick0").value, things("chick1"), entity("egg").transform.position.x], [5, [], 9.0]
	)
	check_eq(thing("chick0").get_parent().first, thing("chick0"))


func test_pooled_nodes_go_back_to_their_pool_and_come_from_it():
	ChunkText.new().save(file(0))
	await settle()
	var pool := Pools.register(CRITTER, streamer, 0)
	for id in ["first", "second"]:
		var critter := pool.acquire()
		critter.id = id
		critter.position = HOME
		await idle(2)
		if id == "first":
			Pools.release(critter)
			await idle(2)
	await go(FAR)
	check_eq(pool.active_count(), 0)
	await go(HOME)
	await save_and_load()
	check_eq([pool.active_count(), point(thing("second"))], [1, HOME])


func test_links_lead_to_the_same_nodes_again():
	var text: ChunkText = ChunkText.new().chest("Lever", HOME, ["friend", "friends"])
	text.node("Props/Door", "Node2D").critter("Props/Guard", HOME).save(file(0))
	ChunkText.new().critter("Neighbour", HOME).save(file(1))
	await settle()
	var door := streamer.get_chunk(Vector2i.ZERO).get_node("Props/Door")
	target.name = "Player"
	thing("Lever").friend = door
	thing("Lever").friends.assign([thing("Guard"), spawn_critter("pup", streamer, HOME), target])
	thing("Guard").friend = thing("Neighbour")
	await save_and_load()
	check_eq(thing("Guard").friend, thing("Neighbour"))
	await leave_and_return()
	check_eq(thing("Lever").friend, streamer.get_chunk(Vector2i.ZERO).get_node("Props/Door"))
	check_eq(thing("Lever").friends, [thing("Guard"), thing("pup"), target] as Array[Node])


func test_capture_of_the_level_leaves_the_chunks_to_the_streamer():
	ChunkText.new().critter("Guard", HOME).save(file(0))
	var player := CRITTER.instantiate()
	player.name = "Player"
	streamer.name = "Streamer"
	streamer.add_child(player)
	player.owner = self
	await settle()
	var captured := Saves.capture(self)
	check_eq(captured.nodes.keys(), ["Streamer/Player"])
	check(Saves.restore(self, captured).ok)
	check_eq([things("Guard").size(), streamer.to_data()], [1, NOTHING])


func test_data_is_whole_in_every_callback_of_an_entry():
	ChunkText.new().critter("Guard", HOME).critter("Props/Cook", HOME).save(file(0))
	await settle()
	thing("Guard").value = 7
	thing("Cook").value = 7
	spawn_critter("pup", streamer, HOME).value = 7
	var counts := {}
	var count := func(_node): counts[var_to_str(streamer.to_data()).count('"value": 7')] = true
	get_tree().node_added.connect(count)
	get_tree().node_removed.connect(count)
	await leave_and_return()
	get_tree().node_added.disconnect(count)
	get_tree().node_removed.disconnect(count)
	check_eq(counts.keys(), [3])


func test_patched_chunk_takes_what_fits_and_keeps_the_rest():
	ChunkText.new().chest("Old", HOME).chest("Chest", HOME, ["value", "bag"]).save(file(0))
	await settle()
	thing("Old").value = 1
	thing("Chest").value = 2
	await go(FAR)
	ChunkText.new().chest("New", HOME).chest("Chest", HOME).save(file(0))
	await go(HOME)
	check_error("0,0/Chest:bag could not be restored")
	check_eq([thing("New").value, thing("Chest").value], [0, 2])
	check("0,0/Old" in var_to_str(streamer.to_data()))


func test_foreign_data_is_refused_and_changes_nothing():
	ChunkText.new().chest("Chest", HOME).save(file(0))
	await settle()
	var chest := thing("Chest")
	var with_nodes := func(nodes):
		return {"ferrokit_stream": 1, "chunks": {"0,0": {"groups": [{"nodes": nodes}]}}}
	var refused := [
		7,
		{"gold": 1},
		{"ferrokit_stream": 1, "absent": ["0,0/../../Player"]},
		with_nodes.call([{"key": "#1", "scene": "user://mod.tscn", "parent": "~"}]),
		with_nodes.call([{"key": "#1", "scene": "res://streaming/fixtures/thing.gd"}]),
		with_nodes.call([{"key": "0,0/Chest"}, {"key": "0,0/Chest"}]),
	]
	for data in refused:
		check_eq(streamer.from_data(data).error, ERR_INVALID_DATA, str(data))
	check_eq(streamer.from_data({"ferrokit_stream": 2}).error, ERR_FILE_UNRECOGNIZED)
	await settle()
	check_eq(thing("Chest"), chest)

	var unmarked := "res://save/support/unmarked.tscn"
	var guest := {"key": "0,0/Props", "guest": true}
	streamer.from_data(with_nodes.call([{"key": "#1", "scene": unmarked, "parent": "~"}, guest]))
	await settle()
	check_eq(streamer.get_child_count(), 1)


func test_empty_data_starts_anew():
	ChunkText.new().chest("Chest", HOME).save(file(0))
	await settle()
	thing("Chest").free()
	spawn_critter("pup", streamer, HOME)
	spawn_entity("old", HOME)
	check(streamer.from_data({}).ok)
	check_eq(streamer.to_data(), NOTHING)
	spawn_entity("new", HOME)
	await settle()
	check_eq(
		[things("Chest"), things("pup"), entities("old"), entities("new")].map(
			func(it): return it.size()
		),
		[1, 0, 0, 1]
	)

extends "fixtures/streaming_case.gd"
## Streamed nodes that have to do with the level around them, or that change in ways easy to miss.

const Thing := preload("fixtures/thing.gd")


func keeping(node: Node, properties: PackedStringArray) -> Node:
	var marker := KitPersist.new()
	marker.properties = properties
	node.add_child(marker, true)
	return node


func test_level_that_is_being_freed_captures_the_player_under_its_streamer():
	var level := Node2D.new()
	var own := KitStreamer.new()
	var player := keeping(make_thing("Player"), ["value"])
	player.value = 7
	level.add_child(own)
	own.add_child(player)
	for node in [own, player, player.get_child(0)]:
		node.owner = level
	add_child(level)
	var captures := [Saves.capture(level)]
	level.tree_exiting.connect(func(): captures.append(Saves.capture(level)))
	level.queue_free()
	await idle(2)
	check("Player" in str(captures[0]))
	check_eq(captures[1], captures[0])


func make_thing(id: String) -> Node2D:
	var made := Node2D.new()
	made.set_script(Thing)
	made.id = id
	made.name = id
	return made


func test_item_stays_with_a_player_who_is_under_the_streamer():
	target.reparent(streamer)
	target.owner = self
	ChunkText.new().critter("Props/Sword", HOME).save(file(0))
	await settle()
	thing("Sword").reparent(target)
	await save_and_load()
	await leave_and_return()
	check_eq(thing("Sword").get_parent(), target)


func test_instance_that_the_level_owns_comes_back_in_its_chunk():
	ChunkText.new().save(file(0))
	await settle()
	var crate := spawn_critter("Crate", streamer.get_chunk(Vector2i.ZERO), HOME)
	crate.owner = self
	crate.value = 4
	await leave_and_return()
	check_eq(thing("Crate").value, 4)


func test_part_that_code_builds_late_on_a_spawned_node_gets_its_state_back():
	ChunkText.new().save(file(0))
	await settle()
	spawn_critter("Trader", streamer, HOME)
	await settle()
	thing("Trader").add_child(keeping(make_thing("Bag"), ["value"]))
	await settle()
	thing("Bag").value = 9
	await leave_and_return()
	thing("Trader").add_child(keeping(make_thing("Bag"), ["value"]))
	await settle()
	check_eq(thing("Bag").value, 9)
	await save_and_load()


func test_container_with_a_lost_link_keeps_later_changes():
	ChunkText.new().chest("Board", HOME, ["bag"]).save(file(0))
	await settle()
	var giver := make_thing("Giver")
	add_child(giver)
	thing("Board").bag.assign([giver, 1])
	await go(FAR)
	giver.free()
	await go(HOME)
	thing("Board").bag.assign([2])
	await leave_and_return()
	check_eq(thing("Board").bag, [2])


func test_loot_stays_when_a_method_is_named_after_it():
	var text: ChunkText = ChunkText.new().needs(ChunkText.FOLDER + "lucky.gd", "lucky", "Script")
	text.node("Box", "Node2D", 'script = ExtResource("lucky")')
	text.node("Box/KitPersist", "KitPersist", 'properties = PackedStringArray("loot")').save(
		file(0)
	)
	await settle()
	var loot: int = streamer.get_chunk(Vector2i.ZERO).get_node("Box").loot
	await leave_and_return()
	check_eq(streamer.get_chunk(Vector2i.ZERO).get_node("Box").loot, loot)

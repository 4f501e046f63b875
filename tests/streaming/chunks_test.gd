extends "fixtures/streaming_case.gd"
## Which chunks are in the tree, and when.

var _events := []


func before_each():
	super()
	streamer.chunk_loaded.connect(func(cell, _chunk): _events.append("+%d" % cell.x))
	streamer.chunk_unloading.connect(func(cell, _chunk): _events.append("-%d" % cell.x))


func test_chunks_around_the_target_stand_at_their_cells():
	for x in range(-2, 3):
		ChunkText.new().chest("Props/Chest%d" % x, Vector2(1, 2)).save(file(x))
	await streamer.wait()
	check_eq(streamer.get_loaded_cells().size(), 9)
	check_eq([_events[0], _events.size(), streamer.get_child_count()], ["+0", 3, 3])
	check_eq(point(thing("Chest-1")), Vector2(-99, 2))
	check_eq(streamer.get_chunk(Vector2i(1, 0)).scene_file_path, file(1))
	check(streamer.get_chunk(Vector2i(0, 1)) == null and streamer.is_cell_loaded(Vector2i(0, 1)))
	check_eq(await streamer.wait(), null)


func test_grid_moves_with_the_streamer_in_2d_and_lies_flat_in_3d():
	streamer.position = Vector2(1000, 0)
	check_eq(streamer.get_cell(Vector2(999, 250)), Vector2i(-1, 2))
	check_eq(streamer.get_cell(Vector3(-1, 900, 250)), Vector2i(-1, 2))
	use_3d()
	ChunkText.new(3).chest("Props/Chest", Vector2(1, 2)).save(file(1, -1))
	await settle()
	check_eq(thing("Chest").global_position, Vector3(101, 0, -98))


func test_pacing_at_a_border_loads_nothing_again():
	for x in range(-2, 4):
		ChunkText.new().save(file(x))
	for turn in 10:
		await go(Vector2(110 if turn % 2 else 90, 50))
	_events.sort()
	check_eq(_events, ["+-1", "+0", "+1", "+2"])


func test_teleport_is_not_settled_until_the_new_ground_is_there():
	ChunkText.new().save(file(0))
	ChunkText.new().save(file(50))
	await settle()
	get_tree().paused = true
	place(target, FAR)
	check(not streamer.is_settled())
	await streamer.wait()
	get_tree().paused = false
	check_eq(streamer.get_children(), [streamer.get_chunk(Vector2i(50, 0))] as Array[Node])
	check_eq(_events.size(), 3)


func test_target_that_outruns_the_disk_leaves_few_reads_behind():
	for x in 40:
		slow_chunk().save(file(x))
	streamer.load_radius = 0
	loader.shut = true
	for x in 40:
		place(target, Vector2(x * 100, 0) + HOME)
		await idle(3)
	loader.shut = false
	await settle()
	check_eq(_events, ["+39"])
	check(loader.threads().size() <= 5, "%d files were read" % loader.threads().size())


func test_turning_back_in_the_middle_of_an_entry_keeps_what_had_not_woken():
	var text := ChunkText.new()
	for i in 30:
		text.chest("Props/Chest%d" % i, HOME)
	text.save(file(0))
	await settle()
	for i in 30:
		thing("Chest%d" % i).value = i + 1
	await go(FAR)
	streamer.budget_msec = 0
	place(target, HOME)
	await until(func(): return things("Chest10").size() == 1)
	check_eq([thing("Chest10").value, things("Chest29")], [11, []])
	await go(FAR)
	await go(HOME)
	check_eq(range(30).map(func(i): return thing("Chest%d" % i).value), range(1, 31))
	check_eq(_events, ["+0", "-0", "+0"])


func test_chunk_that_fails_keeps_its_state_until_a_retry_works():
	var text: ChunkText = ChunkText.new().chest("Chest", HOME)
	text.save(file(0))
	await settle()
	thing("Chest").value = 4
	await go(FAR)
	var messages := []
	streamer.chunk_failed.connect(func(cell, message): messages.append([cell, file(0) in message]))
	FileAccess.open(file(0), FileAccess.WRITE).store_string("[gd_scene format=3]\n[node name=")
	await go(HOME)
	check(not error_log.take().is_empty(), "Godot reports the damage")
	check_eq([messages, streamer.is_cell_loaded(Vector2i.ZERO)], [[[Vector2i.ZERO, true]], false])
	text.save(file(0))
	streamer.retry()
	await streamer.wait()
	check_eq(thing("Chest").value, 4)


func test_failure_that_nobody_hears_is_a_warning():
	ResourceSaver.save(Gradient.new(), folder + "0_0.tres")
	streamer.scene_pattern = folder + "{x}_{y}.tres"
	await settle()
	check_error("a chunk failed unnoticed")


func test_what_stands_on_a_chunk_that_is_late_waits_for_it():
	ChunkText.new().critter("Guard", HOME).save(file(0))
	slow_chunk().save(file(2))
	await settle()
	loader.shut = true
	place(target, Vector2(150, 50))
	var guard := thing("Guard")
	place(guard, Vector2(250, 50))
	var crate := spawn_entity("crate", Vector2(250, 50))
	await idle(5)
	check_eq([guard.can_process(), crate.enabled], [false, false])
	var data := streamer.to_data()
	loader.shut = false
	await settle()
	check_eq([guard.can_process(), crate.enabled], [true, true])
	streamer.from_data(data)
	await settle()
	check_eq([thing("Guard").can_process(), entity("crate").enabled], [true, true])


func test_thousand_crossings_leave_nothing_behind():
	var text: ChunkText = ChunkText.new().critter("Props/Guard", HOME).chest("Chest", HOME)
	text.entity("Props/Coin", HOME).save(folder + "any.tscn")
	streamer.scene_pattern = folder + "any.tscn"
	streamer.load_radius = 0
	streamer.unload_margin = 0.1
	streamer.budget_msec = 1000
	var measures := []
	for crossing in 1001:
		place(target, Vector2(crossing * 100, 0) + HOME)
		await streamer.wait()
		if crossing in [100, 1000]:
			await idle(3)
			measures.append(
				[Performance.get_monitor(Performance.OBJECT_COUNT), world.to_data().keys()]
			)
	check_eq(measures[1], measures[0])
	check_eq([streamer.to_data(), world.entity_count()], [{"ferrokit_stream": 1}, 1])


func test_game_that_saves_as_it_quits_in_the_middle_of_the_work_loses_nothing():
	for frame_count in ["0", "6", "700"]:
		var run := run_godot(["--script", "res://streaming/fixtures/game.gd", "--", frame_count])
		check_clean_exit(run)
		check("saved: 1" in run.output, run.output)


func test_streamer_that_is_freed_in_the_middle_of_an_entry_leaves_no_node():
	var text := ChunkText.new()
	for i in 50:
		text.critter("Props/Guard%d" % i, HOME, "unique_name_in_owner = %s" % (i % 2 == 0))
	text.save(file(0))
	var orphans := Node.get_orphan_node_ids()
	streamer.budget_msec = 0
	await until(func(): return things("Guard5").size() == 1)
	streamer.free()
	await idle(2)
	check_eq(Node.get_orphan_node_ids(), orphans)


func test_bad_settings_are_refused():
	await settle()
	streamer.chunk_size = Vector2(0, 1)
	streamer.chunk_size = Vector2(64, 64)
	streamer.load_radius = 1000
	streamer.budget_msec = NAN
	streamer.target = self
	check_errors(["above 0", "has chunks already", "from 0 to 16", "budget", "no position"])
	check_eq([streamer.chunk_size, streamer.target], [Vector2(100, 100), target])

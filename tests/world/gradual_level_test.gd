extends "level_case.gd"
## `from_data_async` in a level of tiles.


func test_cells_come_back_whether_or_not_the_game_digs_during_the_load():
	build(["####"])
	layer.erase_cell(Vector2i(0, 0))
	ball(Vector2(40, -60))
	steps()
	var data := world.capture_data().to_data()
	for digs_meanwhile in [false, true]:
		var mirror := tiles.entity
		layer.erase_cell(Vector2i(1, 0))
		steps()
		var task := world.from_data_async(data, 0.0)
		while not task.is_finished():
			if digs_meanwhile and Engine.get_process_frames() % 2 == 0:
				layer.set_cell(Vector2i(Engine.get_process_frames() * 40, 0), 0, TILES["#"])
			steps()
			await frames(1)
		check_eq([task.result.message, tiles.entity, world.entity_count()], ["", mirror, 2])
		check_eq([ground_at(8), ground_at(24), layer.get_used_cells().size()], [INF, 0.0, 3])


func test_loaded_body_lands_on_the_tiles_and_is_heard():
	build(["####"])
	ball(Vector2(40, -20))
	var data := world.to_data()
	var met := []
	world.collision_started.connect(met.append)
	steps(60)
	var contacts := met.size()
	await world.from_data_async(data).wait()
	steps(60)
	check_eq([contacts > 0, met.size()], [true, contacts * 2])
	check_near(world.query([KitCircleCollider2D]).first().transform.position.y, -10.0, 1.0)

extends "level_case.gd"
## A layer's edits in snapshots and saves.

const HOLE := Vector2i(1, 0)


func cells() -> Dictionary:
	var found := {}
	for cell in layer.get_used_cells():
		found[cell] = [layer.get_cell_atlas_coords(cell), layer.get_cell_alternative_tile(cell)]
	return found


func edit_at_random(dice: RandomNumberGenerator):
	for i in dice.randi() % 4:
		var cell := Vector2i(dice.randi_range(12, 19), dice.randi_range(-1, 1))
		if dice.randf() < 0.5:
			layer.erase_cell(cell)
		else:
			layer.set_cell(cell, 0, TILES.values()[dice.randi() % 3], dice.randi() % 8 << 12)


func test_replay_with_random_edits_is_exact():
	build(["#".repeat(32), "#".repeat(32), "#".repeat(32)])
	for i in 8:
		ball(Vector2(190 + i * 21, -30))
	var dice := RandomNumberGenerator.new()
	dice.seed = 1 + int(OS.get_environment("FERROKIT_SEED"))
	for turn in 20:
		# An edit that no step has seen yet is part of the snapshot too.
		edit_at_random(dice)
		var snapshot := world.snapshot()
		if turn % 2:
			snapshot = KitSnapshot.from_bytes(snapshot.to_bytes())
		var start := [dice.state, cells()]
		var ends := []
		for play in 2:
			check(world.restore(snapshot) if play else true)
			check(cells() == start[1], "the cells at the start of turn %d" % turn)
			dice.state = start[0]
			for i in 6:
				steps()
				edit_at_random(dice)
			ends.append(world.checksum())
		check_eq(ends[1], ends[0], "turn %d" % turn)


func test_restore_goes_forward_too_and_leaves_a_newer_layer_alone():
	var before := world.snapshot()
	build(["###"])
	var whole := world.snapshot()
	layer.erase_cell(HOLE)
	var dug := world.snapshot()
	for pair in [[whole, 0.0], [dug, INF], [before, INF], [whole, 0.0]]:
		world.restore(pair[0])
		steps()
		check_eq([world.entity_count(), ground_at(8), ground_at(24)], [1, 0.0, pair[1]])


func test_edit_counts_from_update_while_edits_are_not_followed():
	build(["###"])
	tiles.follow_edits = false
	var whole := world.snapshot()
	layer.erase_cell(HOLE)
	tiles.update()
	world.restore(whole)
	check_eq([layer.get_cell_source_id(HOLE), ground_at(24)], [0, 0.0])


func test_other_world_with_the_same_layer_repeats_a_snapshot():
	var rows := ["/#  -", "#####"]
	build(rows)
	layer.tile_set.set_physics_layer_physics_material(0, make(PhysicsMaterial, {friction = 0.2}))
	ball(Vector2(10, -40))
	layer.erase_cell(HOLE)
	steps(20)
	var bytes := world.snapshot().to_bytes()
	steps(30)
	var expected := world.checksum()

	world.free()
	world = new_world()
	build(rows)
	layer.tile_set.set_physics_layer_physics_material(0, make(PhysicsMaterial, {friction = 0.2}))
	world.restore(KitSnapshot.from_bytes(bytes))
	steps(30)
	check_eq([world.entity_count(), world.checksum()], [2, expected])
	check_eq(layer.get_cell_source_id(HOLE), -1)


func test_file_brings_edits_and_joints_into_a_new_level():
	for path in ["user://dug.yaml", "user://dug.json"]:
		world = new_world()
		build(["####"])
		ball(Vector2(8, 60), [make(KitPinJoint2D, {other = tiles.entity})]).name = "lamp"
		layer.erase_cell(HOLE)
		layer.set_cell(Vector2i(-3, -2), 0, TILES["/"], TileSetAtlasSource.TRANSFORM_FLIP_V)
		var saved := cells()
		check(world.save_scene(path).ok)

		world = new_world()
		build(["####"])
		layer.erase_cell(Vector2i(3, 0))
		check_eq(world.load_scene(path).message, "")
		check(cells() == saved, "the cells")
		check_eq([ground_at(24), ground_at(56)], [INF, 0.0])
		steps(30)
		var lamp := world.find_by_name("lamp")
		check_eq(lamp.get_component(KitPinJoint2D).other, tiles.entity)
		check_near(lamp.transform.position, Vector2(8, 60), 0.5)


func test_load_undoes_later_digging_and_keeps_the_entity():
	build(["###"])
	var entity := tiles.entity
	var data := world.to_data()
	check_eq(data.entities, [])
	layer.erase_cell(HOLE)
	steps()
	check(world.from_data(data).ok)
	check_eq([tiles.entity, layer.get_cell_source_id(HOLE), ground_at(24)], [entity, 0, 0.0])


func test_scene_that_says_nothing_of_a_layer_leaves_it_alone():
	build(["###"])
	layer.erase_cell(HOLE)
	check(world.from_data({ferrokit_scene = 1, entities = []}).ok)
	steps()
	check_eq([ground_at(8), ground_at(24)], [0.0, INF])


func test_save_loads_without_a_wrong_cell_and_a_file_with_one_is_refused():
	build(["###"])
	var data := world.to_data()
	for wrong in [[1], [1, 0, 0], [1, "a"], [1, 0, 0, 0, 0, 1 << 20], 7]:
		data.tiles[0].cells = [[0, 0], wrong]
		FileAccess.open("user://wrong.json", FileAccess.WRITE).store_string(JSON.stringify(data))
		var result := world.load_scene("user://wrong.json")
		check(not result.ok and "cells" in result.message, result.message)
		check_eq(layer.get_used_cells().size(), 3)
	var result := world.from_data(data)
	check(result.ok and "cells" in result.message, result.message)
	check_eq(layer.get_used_cells().size(), 2)

extends "level_case.gd"


class Doors:
	extends TileMapLayer

	var open := []
	var asked := 0

	func _use_tile_data_runtime_update(coords: Vector2i) -> bool:
		asked += 1
		return coords in open

	func _tile_data_runtime_update(_coords: Vector2i, tile_data: TileData):
		if tile_data.get_custom_data("door"):
			tile_data.remove_collision_polygon(0, 0)


func test_box_slides_over_seams_without_a_bump():
	build(["#".repeat(60)])
	var body = make(KitRigidBody2D, {linear_velocity = Vector2(300, 0)})
	var box := world.spawn([body, make(KitBoxCollider2D, {friction = 0.0})], Vector2(20, -10))
	steps(150)
	check_near(box.transform.position, Vector2(770, -10), 1.0)
	check_near(box.transform.rotation, 0.0, 0.01)
	check_eq(tiles.entity.get_components(KitCollider2D).size(), 4, "chunks")
	check_eq(tiles.entity.source_node, layer)
	check(tiles.entity.has_component(KitTileMapBody2D), "it is marked")


func test_box_and_ball_slide_from_one_layer_onto_the_next():
	build(["#######       ".repeat(6)])
	build(["       #######".repeat(6)])
	for type in [KitBoxCollider2D, KitCircleCollider2D]:
		var slider := world.spawn(
			[KitRigidBody2D.new(), make(type, {friction = 0.0})], Vector2(20, -10)
		)
		steps(20)
		slider.get_component(KitRigidBody2D).linear_velocity.x = 500
		var hop := 0.0
		for i in 120:
			steps()
			hop = maxf(hop, absf(slider.transform.position.y + 10))
		check_near(hop, 0.0, 0.1)
		check_near(slider.get_component(KitRigidBody2D).linear_velocity.x, 500.0, 0.1)
		slider.despawn()


func test_what_is_sunk_in_the_ground_comes_out_on_top():
	build([" ".repeat(40), "#".repeat(40), "#".repeat(40), "#".repeat(40), "#".repeat(40)])
	check_eq(world.overlap_point(Vector2(72, 56)), [tiles.entity] as Array[KitEntity])
	for x in [72.0, 254.0, 256.0, 259.0]:
		var loot := ball(Vector2(x, 22))
		steps(90)
		check_near(loot.transform.position.y, 6.0, 1.0, "loot at %d" % x)
		loot.despawn()
		enter(Vector2(x, 27), true)
		walk(0, 30)
		check_near(player.transform.position.y, 16.0, 0.5, "a character at %d" % x)
		player.despawn()


func test_heavy_load_presses_nothing_through_a_pit():
	var rows := []
	for y in 24:
		rows.append(" ".repeat(8) + ("####        ####" if y < 20 else "#".repeat(16)))
	build(rows)
	var gravel := []
	for i in 32:
		var place := Vector2(256 + (i % 8 - 3.6 + 0.4 * (i >> 3 & 1)) * 7.5, 317 - (i >> 3) * 6)
		var stone = make(KitBoxCollider2D, {size = Vector2(6, 6)})
		gravel.append(world.spawn([KitRigidBody2D.new(), stone], place))
	var slab = make(KitBoxCollider2D, {size = Vector2(120, 60)})
	world.spawn([make(KitRigidBody2D, {mass = 2000.0}), slab], Vector2(256, 190))
	steps(150)
	var pit := Rect2(186, 0, 140, 326)
	check_eq(gravel.filter(func(it): return not pit.has_point(it.transform.position)), [])


func test_no_ray_leaves_a_room_through_a_corner():
	var rows := []
	for y in 18:
		rows.append("#" + ("#" if y == 0 or y > 15 else " ").repeat(15) + "##")
	build(rows)
	var leaks := 0
	for cell in 15 * 15:
		var from := Vector2(cell % 15, floorf(cell / 15.0)) * 16 + Vector2(24, 24)
		for corner in [Vector2(16, 16), Vector2(256, 16), Vector2(256, 256), Vector2(16, 256)]:
			var hit := world.raycast(from, from + from.direction_to(corner) * 1000)
			leaks += int(hit == null or hit.point.distance_to(corner) > 0.1)
	check_eq(leaks, 0)


func test_each_row_of_one_way_tiles_is_a_ledge():
	build(["---", "---", "   ", "   ", "###"])
	var rising := world.spawn(
		[make(KitRigidBody2D, {linear_velocity = Vector2(0, -400)}), KitBoxCollider2D.new()],
		Vector2(24, 53)
	)
	steps(120)
	check_near(rising.transform.position.y, -10.0, 0.5)
	enter(Vector2(6, 16))
	check_near(player.transform.position.y, 16.0, 0.2)


func test_dig_leaves_the_other_chunks_alone():
	build(["#".repeat(48)])
	var before := tiles.entity.get_components(KitCollider2D)
	var points := before.map(func(it): return it.points)
	layer.erase_cell(Vector2i(20, 0))
	layer.self_modulate.a = 0.5
	steps()
	check_eq(tiles.entity.get_components(KitCollider2D), before)
	check_eq(range(3).map(func(i): return before[i].points == points[i]), [true, false, true])
	layer.clear()
	steps()
	check_eq(tiles.entity.get_components(KitCollider2D).size(), 0)


func test_cells_beyond_what_a_scene_can_store_collide():
	build(["#"])
	layer.set_cell(Vector2i(40000, 1), 0, TILES["#"])
	steps()
	check_eq(
		[ground_at(8), ground_at(640008), ground_at((40000 - 65536) * 16 + 8)], [0.0, 16.0, INF]
	)
	layer.erase_cell(Vector2i(40000, 1))
	steps()
	check_eq([ground_at(8), ground_at(640008)], [0.0, INF])
	layer.set_cell(Vector2i(70000, 1), 0, TILES["#"])
	steps(3)
	check_error("million pixels")


func test_follows_edits_of_the_set():
	build(["##"])
	var low := PackedVector2Array([Vector2(-8, 0), Vector2(8, 0), Vector2(8, 8), Vector2(-8, 8)])
	layer.get_cell_tile_data(Vector2i.ZERO).set_collision_polygon_points(0, 0, low)
	steps()
	check_eq(ground_at(24), 8.0)
	layer.tile_set.tile_size = Vector2i(32, 32)
	steps()
	check_eq([ground_at(32), ground_at(48)], [INF, 16.0])
	layer.tile_set = null
	steps()
	check_eq(ground_at(48), INF)


func test_script_changes_tile_data_at_run_time():
	build(["####"], Doors.new())
	layer.tile_set.add_custom_data_layer()
	layer.tile_set.set_custom_data_layer_name(0, "door")
	layer.get_cell_tile_data(Vector2i.ZERO).set_custom_data("door", true)
	layer.open = [Vector2i(1, 0)]
	steps()
	check_eq([8, 24, 40].map(ground_at), [0.0, INF, 0.0])
	layer.open = [Vector2i(2, 0)]
	layer.notify_runtime_tile_data_update()
	steps()
	check_eq([8, 24, 40].map(ground_at), [0.0, 0.0, INF])
	layer.asked = 0
	layer.self_modulate.a = 0.5
	steps()
	check_eq(layer.asked, 0, "cells that a fade asks about")


func test_constant_velocities_carry_a_crate():
	build(["#".repeat(40)])
	var tile := layer.get_cell_tile_data(Vector2i.ZERO)
	var crate := world.spawn([KitRigidBody2D.new(), KitBoxCollider2D.new()], Vector2(200, -10))
	tile.set_constant_linear_velocity(0, Vector2(100, 0))
	steps(60)
	check_near(crate.get_component(KitRigidBody2D).linear_velocity.x, 100.0, 1.0)
	tile.set_constant_linear_velocity(0, Vector2.ZERO)
	tile.set_constant_angular_velocity(0, -5.0)
	steps(60)
	check_near(crate.get_component(KitRigidBody2D).linear_velocity.x, -40.0, 1.0)


func test_follows_edits_at_the_next_step_or_on_update():
	build(["#####"])
	var resting := ball(Vector2(40, -10))
	steps(200)
	layer.erase_cell(Vector2i(1, 0))
	layer.erase_cell(Vector2i(2, 0))
	layer.erase_cell(Vector2i(3, 0))
	steps(30)
	check(resting.transform.position.y > 50, "the sleeping ball fell through the hole")

	tiles.follow_edits = false
	layer.set_cell(Vector2i(0, -1), 0, TILES["#"])
	steps()
	check_eq(ground_at(8), 0.0)
	tiles.update()
	check_eq(ground_at(8), -16.0)


func test_edit_elsewhere_ends_no_contact():
	build(["########"])
	enter(Vector2(20, 0))
	var events := []
	world.collision_ended.connect(events.append)
	walk(0, 2)
	layer.erase_cell(Vector2i(7, 0))
	check(walk(0, 5), "it still stands")
	check_eq(events, [])


func test_follows_the_layers_place_switch_and_physics_layers():
	world.position = Vector2(33, 44)
	build(["#"])
	layer.position = Vector2(100, 50)
	layer.scale = Vector2(-2, 2)
	layer.tile_set.set_physics_layer_collision_layer(0, 4)
	steps()
	check_eq([ground_at(8), ground_at(70), ground_at(102)], [INF, 50.0, INF])
	check_eq(tiles.entity.get_component(KitCollider2D).collision_layer, 4)
	layer.enabled = false
	steps()
	check_eq(ground_at(70), INF)


func test_material_acts_as_in_godot():
	build(["#".repeat(60)])
	var ice: PhysicsMaterial = make(PhysicsMaterial, {friction = 0.05})
	layer.tile_set.set_physics_layer_physics_material(0, ice)
	var body = make(KitRigidBody2D, {linear_velocity = Vector2(200, 0)})
	var crate := world.spawn([body, KitBoxCollider2D.new()], Vector2(20, -10))
	steps(60)
	check_near(crate.get_component(KitRigidBody2D).linear_velocity.x, 200 - 0.05 * 980, 3.0)
	ice.friction = 1.0
	steps(60)
	check_near(crate.get_component(KitRigidBody2D).linear_velocity.x, 0.0, 1.0)


func test_moving_kinematic_layer_carries_characters_and_bodies():
	build(["######"])
	layer.use_kinematic_bodies = true
	var box := world.spawn([KitRigidBody2D.new(), KitBoxCollider2D.new()], Vector2(70, -10))
	enter(Vector2(20, 0))
	for i in 60:
		layer.position.x += 1
		walk(0, 1)
	check_near(player.transform.position, Vector2(80, 0), 0.2)
	check_near(box.transform.position, Vector2(130, -10), 5.0)


func test_unfit_scale_is_reported_once():
	build(["#"])
	layer.scale = Vector2(1e5, 1)
	steps(3)
	check_error("`scale`")
	check_eq(ground_at(8), 0.0)


func test_entity_comes_and_goes_with_the_node():
	build(["#"])
	var snapshot := world.snapshot()
	world.remove_child(layer)
	check_eq(world.entity_count(), 0)
	check_eq(tiles.entity, null)
	world.restore(snapshot)
	steps()
	check_eq(world.entity_count(), 0, "entities after a restore of a layer that has left")
	world.add_child(layer)
	world.clear()
	steps()
	check_eq([world.entity_count(), ground_at(8)], [1, 0.0])


func test_warns_of_a_wrong_parent_and_a_set_without_physics():
	build([])
	check_eq(tiles._get_warning(), "")
	layer.tile_set = TileSet.new()
	check("physics layer" in tiles._get_warning(), "it asks for a physics layer")
	tiles.reparent(world)
	check_error("child of a TileMapLayer")
	check("child of a TileMapLayer" in tiles._get_warning(), "it asks for a layer")

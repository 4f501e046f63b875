extends "level_case.gd"


## How far down a ray at x finds the ground, or INF.
func ground_at(x: float) -> float:
	var hit := world.raycast(Vector2(x, -500), Vector2(x, 500))
	return snappedf(hit.point.y, 0.01) if hit else INF


func test_box_slides_over_seams_without_a_bump():
	build(["#".repeat(60)])
	var body = make(KitRigidBody2D, {linear_velocity = Vector2(300, 0)})
	var box := world.spawn([body, make(KitBoxCollider2D, {friction = 0.0})], Vector2(20, -10))
	steps(150)
	check_near(box.transform.position, Vector2(770, -10), 1.0)
	check_near(box.transform.rotation, 0.0, 0.01)
	check_eq(tiles.entity.get_components(KitCollider2D).size(), 1)
	check(tiles.entity.has_component(KitTileMapBody2D), "it is marked")


func test_scene_data_leaves_the_tiles_out_and_the_next_step_brings_them_back():
	build(["###"])
	var hanging := ball(Vector2(0, -99), [make(KitPinJoint2D, {other = tiles.entity})])
	var data := world.to_data()
	check_eq(data.entities.map(func(entity): return entity.uuid), [hanging.uuid])
	check(world.from_data(data).ok)
	steps()
	check_eq([world.entity_count(), ground_at(40)], [2, 0.0])


func test_turned_tiles_collide_as_they_do_in_godot():
	build([])
	var points := PackedVector2Array([Vector2(-7, -6), Vector2(5, -2), Vector2(-3, 4)])
	var atlas: TileSetAtlasSource = layer.tile_set.get_source(0)
	atlas.get_tile_data(TILES["/"], 0).set_collision_polygon_points(0, 0, points)
	for flags in 8:
		layer.set_cell(Vector2i(flags, 0), 0, TILES["/"], flags << 12)
	await physics_frames(3)
	steps()
	var space := layer.get_world_2d().direct_space_state
	for x in range(6, 128, 16):
		var ray := PhysicsRayQueryParameters2D.create(Vector2(x, -500), Vector2(x, 500))
		check_near(ground_at(x), space.intersect_ray(ray).position.y, 0.05)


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


func test_takes_friction_and_bounce_from_the_material_unless_it_is_absorbent():
	build(["#"])
	for absorbent in [false, true]:
		var material := PhysicsMaterial.new()
		material.friction = 0.25
		material.bounce = 0.75
		material.absorbent = absorbent
		layer.tile_set.set_physics_layer_physics_material(0, material)
		tiles.update()
		var ground: KitCollider2D = tiles.entity.get_component(KitCollider2D)
		check_eq([ground.friction, ground.restitution], [0.25, 0.0 if absorbent else 0.75])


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


func test_layer_is_the_truth_after_a_restore():
	var before := world.snapshot()
	build(["##"])
	var whole := world.snapshot()
	layer.erase_cell(Vector2i(0, 0))
	steps()
	for snapshot in [whole, before]:
		world.restore(snapshot)
		steps()
		check_eq([world.entity_count(), ground_at(8), ground_at(24)], [1, INF, 0.0])


func test_other_world_with_the_same_layer_repeats_a_snapshot():
	var rows := ["/#  -", "#####"]
	build(rows)
	ball(Vector2(10, -40))
	steps(20)
	var bytes := world.snapshot().to_bytes()
	steps(30)
	var expected := world.checksum()

	world = new_world()
	build(rows)
	world.restore(KitSnapshot.from_bytes(bytes))
	steps(30)
	check_eq([world.entity_count(), world.checksum()], [2, expected])


func test_warns_of_a_wrong_parent_and_a_set_without_physics():
	build([])
	check_eq(tiles._get_warning(), "")
	layer.tile_set = TileSet.new()
	check("physics layer" in tiles._get_warning(), "it asks for a physics layer")
	tiles.reparent(world)
	check_error("child of a TileMapLayer")
	check("child of a TileMapLayer" in tiles._get_warning(), "it asks for a layer")

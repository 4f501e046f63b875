extends "world_case.gd"

const Health := preload("health.gd")


func row(count: int, components := []) -> KitQuery:
	return world.spawn_batch(components, range(count).map(func(x): return Vector2(x, 0)))


func test_a_query_mixes_script_and_native_components_and_stays_current():
	var query := world.query([Health, KitRigidBody2D])
	var unseen := query.without([KitSprite2D])
	var late := ball()
	var plain := ball(Vector2.ZERO, [Health.new()])
	var shown := ball(Vector2.ZERO, [Health.new(), KitSprite2D.new()])
	late.add_component(Health.new())
	var entities: Array[KitEntity] = query.entities()
	check(entities == [late, plain, shown], "rows are in spawn order")
	plain.despawn()
	check(unseen.entities() == [late] and query.count() == 2)


func test_fields_are_read_as_packed_arrays():
	var query := row(2, [KitSprite2D.new(), Health.new()])
	check_eq(
		query.read(KitTransform2D, "position"), PackedVector2Array([Vector2(0, 0), Vector2(1, 0)])
	)
	check_eq(query.read(KitTransform2D, "rotation"), PackedFloat32Array([0, 0]))
	check_eq(query.read(KitSprite2D, "modulate"), PackedColorArray([Color.WHITE, Color.WHITE]))
	check_eq(query.read(KitSprite2D, "visible"), PackedByteArray([1, 1]))
	check_eq(query.read(KitSprite2D, "hframes"), PackedInt64Array([1, 1]))
	check_eq(query.read(KitSprite2D, "texture"), [null, null])
	check_eq(query.read(Health, "points"), PackedInt64Array([10, 10]))


func test_what_is_written_is_read_back():
	var query := row(2, [KitRigidBody2D.new(), KitBoxCollider2D.new(), Health.new()])
	var columns := [
		[KitRigidBody2D, "linear_velocity", PackedVector2Array([Vector2(1, 2), Vector2(3, 4)])],
		[KitCollider2D, "friction", PackedFloat32Array([0.25, 1.0])],
		[KitCollider2D, "sensor", PackedByteArray([0, 1])],
		[Health, "points", PackedInt64Array([5, 6])],
		[Health, "note", PackedStringArray(["a", "b"])],
	]
	for column in columns:
		check(query.write(column[0], column[1], column[2]))
		check_eq(query.read(column[0], column[1]), column[2], column[1])
	check_eq(query.entities()[1].get_component(Health).points, 6)


func test_a_write_after_the_rows_changed_is_refused():
	row(3)
	var query := world.query([])
	var positions: PackedVector2Array = query.read(KitTransform2D, "position")
	query.entities()[0].despawn()
	world.spawn([], Vector2(9, 9))
	check_eq(query.count(), 3)
	check(not query.write(KitTransform2D, "position", positions))
	check_error("since it was read")
	check_eq(query.read(KitTransform2D, "position")[0], Vector2(1, 0))
	check(query.write(KitTransform2D, "position", positions))


func swap_a_row(query: KitQuery):
	query.entities()[0].despawn()
	world.spawn([Health.new()])


func test_a_stale_column_is_refused_though_the_rows_were_seen_again():
	row(2, [Health.new()])
	var query := world.query([Health])
	var points = query.read(Health, "points")
	points[0] = 0
	swap_a_row(query)
	query.read(KitTransform2D, "position")
	check(not query.write(Health, "points", points))
	check(not query.write(Health, "points", points.duplicate()))
	await frames(2)
	query.entities()
	check(not query.write(Health, "points", points))
	check(not query.write(KitTransform2D, "rotation", points))
	check_errors(["read `points` again", "`points`", "`points`", "since it was read"])
	check_eq(query.read(Health, "points"), PackedInt64Array([10, 10]))


func test_an_old_look_at_a_column_does_not_block_new_values():
	row(2, [Health.new()])
	var query := world.query([Health])
	query.read(Health, "points")
	await frames(2)
	swap_a_row(query)
	check(query.write(Health, "points", range(query.entities().size())))
	world.spawn([]).despawn()
	check(query.write(KitTransform2D, "rotation", [1.0, 2.0]))


func test_a_loop_may_break_wait_and_outlive_its_world():
	var query := row(3)
	var visited := 0
	for entity in query:
		break
	for entity in query:
		visited += 1
		await frames(1)
		if visited == 2:
			world.free()
	check_eq(visited, 2)


func test_a_bad_write_changes_nothing():
	var query := row(2, [Health.new()])
	check(not query.write(KitTransform2D, "position", [Vector2(5, 5), Vector2(NAN, 0)]))
	query.write(KitTransform2D, "position", [Vector2.ONE])
	query.write(KitTransform2D, "place", [])
	query.write(KitTransform2D, "position", 3)
	query.write(Health, "points", [1, "many"])
	query.read(KitSprite2D, "frame")
	check_errors(
		["NaN", "1 values for 2 rows", "rotation, scale", "an array", "of int", "has no Kit"]
	)
	check_eq(query.read(KitTransform2D, "position")[0], Vector2.ZERO)
	check_eq(query.read(Health, "points")[0], 10)


func test_a_loop_may_spawn_and_despawn_and_nest():
	var entities := row(4).entities()
	var query := world.query([])
	var visited := []
	for entity in query:
		visited.append(entities.find(entity))
		if entity == entities[0]:
			entity.despawn()
			entities[2].despawn()
			for inner in query:
				world.spawn([])
	check_eq([visited, query.count()], [[0, 1, 3], 4])


func test_a_batch_gives_a_query_of_its_own_entities_with_their_own_scripts():
	ball()
	var batch := row(3, [Health.new()])
	batch.entities()[0].get_component(Health).tags.append("first")
	check_eq(batch.read(Health, "tags").map(func(tags): return tags.size()), [1, 0, 0])
	check_eq(row(0, [Health.new()]).count(), 0)


func test_name_keeps_a_pasted_byte_order_mark():
	var pasted := String.chr(0xFEFF) + "Ada"
	world.spawn([]).name = pasted
	check(world.save_scene("user://pasted.yaml").ok and world.load_scene("user://pasted.yaml").ok)
	check_eq(world.find_by_name(pasted).name, pasted)
	check_eq(world.find_by_name("Ada"), null)

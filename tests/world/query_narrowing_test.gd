extends "query_case.gd"


func test_where_compares_columns_and_script_variables_alike():
	for type in [Unit, UnitObject]:
		world.clear()
		units([3, 0, 7, 3, -1], type)
		world.spawn([])
		var points := func(value, comparison := KitQuery.EQUAL):
			var query := world.query([]).where(type, &"points", value, comparison)
			return Array(query.read(type, &"points"))
		check_eq(points.call(3), [3, 3])
		check_eq(points.call(3, KitQuery.NOT_EQUAL), [0, 7, -1])
		check_eq(points.call(3, KitQuery.LESS), [0, -1])
		check_eq(points.call(0, KitQuery.LESS_EQUAL), [0, -1])
		check_eq(points.call(3, KitQuery.GREATER), [7])
		check_eq(points.call(3, OP_GREATER_EQUAL), [3, 7, 3])
		check_eq(points.call(0.5, KitQuery.LESS), [0, -1], "a fraction is not cut off")
		check_eq(points.call(3.5), [])
		check_eq(world.query([]).where(type, &"team", "red").count(), 5)
		check_eq(world.query([]).where(type, &"target", null).count(), 5)


func test_where_finds_a_built_in_float_that_was_rounded():
	var slow := world.spawn([make(KitMotion2D, {lifetime = 0.1})])
	var hidden := world.spawn([make(KitSprite2D, {visible = false})], Vector2(1, 2))
	var all := world.query([])
	check(all.where(KitMotion2D, &"lifetime", 0.1).entities() == [slow])
	check(all.where(KitSprite2D, &"visible", false).entities() == [hidden])
	check(all.where(KitTransform2D, &"position", Vector2(1, 2)).first() == hidden)


func test_a_kept_query_follows_writes_and_moves():
	var all := units([1, 2, 3])
	var query := world.query([]).within(Vector2.ZERO, 10).where(Unit, &"points", 1, OP_GREATER)
	check(query.entities() == [all[1]])
	all[0].get_component(Unit).points = 9
	all[1].transform.position.x += 0.01
	all[2].transform.position = Vector2(-6, 8)
	check(query.entities() == [all[0], all[2]])


func test_who_targets_me_stays_right_through_every_kind_of_write():
	for type in [Unit, UnitObject]:
		world.clear()
		var all := units([0, 1, 2, 3], type)
		var query := world.query([type])
		var hunters := query.where(type, &"target", all[0])
		var found := func(): return hunters.entities().map(all.find)
		check_eq(found.call(), [])
		all[2].get_component(type).target = all[0]
		var snapshot := world.snapshot()
		check_eq(found.call(), [2])
		query.write(type, &"target", [all[0], all[0], all[1], null])
		check_eq(found.call(), [0, 1])
		query.where(type, &"points", 3).fill(type, &"target", all[0])
		all[1].remove_component(type)
		check_eq(found.call(), [0, 3])
		all[0].despawn()
		check_eq(found.call(), [3], "they still name the dead")
		world.restore(snapshot)
		check_eq(found.call(), [2])
		hunters.fill(type, &"target", null)
		check_eq(found.call(), [])


func test_searches_follow_what_steering_and_paths_do():
	var curve := Curve2D.new()
	curve.add_point(Vector2.ZERO)
	curve.add_point(Vector2(1000, 0))
	var places := range(200).map(func(_row): return Vector2.ZERO)
	var walker = make(KitPathFollow2D, {curve = curve, speed = 600.0})
	var creeps := world.spawn_batch([walker], places)
	var prey := world.spawn([make(KitMotion2D, {hit_radius = 1.0, collision_layer = 2})])
	var homing = make(KitSteering2D, {target_mask = 2, sight_radius = 500.0})
	var missile := world.spawn([KitMotion2D.new(), homing], Vector2(0, 300))
	var hunters := world.query([]).where(KitSteering2D, &"target", prey)
	check_eq(hunters.count(), 0)
	for frame in 20:
		for tower in 12:
			check_eq(creeps.within(Vector2(frame * 10, 0), 2).count(), 200)
		steps()
	check(hunters.entities() == [missile])


func test_with_any_needs_one_type_of_each_call():
	var mover := world.spawn([KitMotion2D.new(), Unit.new()])
	var both := world.spawn([KitMotion2D.new(), KitSprite2D.new()])
	var plain := world.spawn([UnitObject.new()])
	var shown := world.query([]).with_any([KitMotion2D, KitSprite2D])
	var shown_units := shown.with_any([Unit, UnitObject])
	check(shown.entities() == [mover, both] and shown_units.entities() == [mover])
	plain.add_component(KitSprite2D.new())
	both.remove_component(KitMotion2D)
	mover.remove_component(KitMotion2D)
	check(shown.entities() == [both, plain] and shown_units.entities() == [plain])
	check_eq(world.query([]).with_any([]).count(), 0)


func test_a_sum_reaches_the_rows_that_matched_before_it():
	for type in [Unit, UnitObject]:
		world.clear()
		units([0, 2, 4, 6, 8], type)
		var all := world.query([type])
		var hit := all.within(Vector2(10, 0), 20).where(type, &"points", 0, KitQuery.GREATER)
		check(hit.add(type, &"points", -4))
		check(hit.add_field(type, &"points", &"speed", -9.0))
		check(all.where(type, &"points", 0).write(type, &"points", [20, 21]))
		check_eq(all.read(type, &"points"), PackedInt64Array([20, -2, 21, -7, 8]))
		check(all.within(Vector2.ZERO, 10).add(KitTransform2D, &"position", Vector2(0, 99)))
		check_eq(all.within_rect(Rect2(0, 99, 99, 1)).count(), 2)


func test_the_best_is_the_oldest_of_equals_and_never_a_nan():
	for type in [Unit, UnitObject]:
		world.clear()
		var bare := world.spawn([])
		var all := units([4, 9, 1, 9, 1], type)
		var query := world.query([])
		check(query.first() == bare)
		check(query.max_by(type, &"points") == all[1] and query.min_by(type, &"points") == all[2])
		check(query.within(Vector2(40, 0), 15).max_by(type, &"points") == all[3])
		all[0].get_component(type).speed = NAN
		check(query.max_by(type, &"speed") == all[1])
		var nobody := query.within(Vector2(0, 99), 1)
		check(nobody.first() == null and nobody.min_by(type, &"points") == null)


func test_an_untyped_variable_is_compared_where_it_can_be():
	var all := units([0, 0, 0], UnitObject)
	var query := world.query([UnitObject])
	query.write(UnitObject, &"anything", ["three", 3, 4.5])
	check(query.where(UnitObject, &"anything", 3, OP_NOT_EQUAL).entities() == [all[0], all[2]])
	check(query.where(UnitObject, &"anything", 3, OP_GREATER).entities() == [all[2]])
	check(query.min_by(UnitObject, &"anything") == all[1])


func test_a_tower_never_picks_what_a_collision_has_just_despawned():
	var all := units([9, 1])
	var query := world.query([Unit])
	var picked := []
	var on_hit := func(_contact):
		all[0].despawn()
		picked.append_array([query.first(), query.max_by(Unit, &"points")])
	world.collision_started.connect(on_hit, CONNECT_ONE_SHOT)
	ball()
	ball()
	steps()
	check(picked == [all[1], all[1]])


func test_despawn_all_takes_what_matched_and_not_what_that_spawns():
	units([0, 5, 0])
	var dead := world.query([Unit]).where(Unit, &"points", 0)
	dead.exited.connect(func(_entity): units([0]))
	dead.despawn_all()
	check_eq(world.query([Unit]).read(Unit, &"points"), PackedInt64Array([5, 0, 0]))


func test_searches_in_a_moving_crowd_find_what_a_loop_finds():
	var dice := RandomNumberGenerator.new()
	dice.seed = 1
	var point := func(): return Vector2(dice.randi_range(-40, 40), dice.randi_range(-40, 40)) * 8
	var crowd := world.spawn_batch([KitMotion2D.new(), Unit.new()], range(600).map(point.unbind(1)))
	crowd.write(KitMotion2D, &"velocity", range(600).map(point.unbind(1)))
	var creeps := world.query([Unit])
	for frame in 20:
		for tower in 12:
			var centre: Vector2 = point.call()
			var rect := Rect2(point.call(), point.call())
			var is_near := func(it): return it.transform.position.distance_to(centre) <= 90.5
			var is_boxed := func(it): return rect.abs().has_point(it.transform.position)
			check(creeps.within(centre, 90.5).entities() == creeps.entities().filter(is_near))
			check(crowd.within_rect(rect).entities() == crowd.entities().filter(is_boxed))
			creeps.within(centre, 6).despawn_all()
			world.spawn([Unit.new()], point.call())
		steps()


func test_a_refused_narrowing_gives_a_query_with_no_rows():
	units([1])
	units([1], UnitObject)
	var all := world.query([])
	var refused := [
		all.where(Unit, &"health", 1),
		all.where(Unit, &"points", "many"),
		all.where(Unit, &"team", &"red", KitQuery.LESS),
		all.where(Unit, &"points", 1, 6),
		all.where(UnitObject, &"points", "many"),
		all.where(UnitObject, &"target", null, KitQuery.GREATER),
		all.where(UnitObject, &"anything", []),
		all.within(Vector2.INF, 1),
		all.within(Vector2.ZERO, NAN),
		all.within_rect(Rect2(0, 0, NAN, 1)),
		all.with_any([Node]),
	]
	check(refused.all(func(it): return it.count() == 0))
	check_errors(
		[
			"no field `health`",
			"an int",
			"a number",
			"`comparison`",
			"of type int",
			"a number",
			"no Array",
			"`point`",
			"`radius`",
			"`rect`",
			"another class"
		]
	)
	check(all.max_by(Unit, &"team") == null and all.min_by(UnitObject, &"target") == null)
	check_errors(["a number", "a number"])
	check_eq(all.within(Vector2.ZERO, INF).count(), 2)

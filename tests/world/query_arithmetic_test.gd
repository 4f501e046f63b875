extends "world_case.gd"
## fill, add and add_field, which do the same for data, built-in and script components.


class Data:
	extends KitData
	var whole := 0
	var real := 0.0
	var vector := Vector2.ZERO
	var drift := Vector2.ZERO
	var text := ""


class Objects:
	extends KitComponent
	var whole := 0
	var real := 0.0
	var vector := Vector2.ZERO
	var drift := Vector2.ZERO
	var text := ""


class Bag:
	extends KitComponent
	var items := []
	var curve: Curve
	var weight := 0:
		set(value):
			weight = mini(value, 10)
			if value > 10:
				entity.despawn()


var random := RandomNumberGenerator.new()


func row(count: int, components: Array) -> KitQuery:
	return world.spawn_batch(components, range(count).map(func(x): return Vector2(x, 0)))


func test_built_in_fields_are_filled_and_added_to():
	var query := row(2, [make(KitMotion2D, {velocity = Vector2(1, 2)}), KitSprite2D.new()])
	check(query.fill(KitSprite2D, &"modulate", Color.RED))
	check(query.add(KitSprite2D, &"modulate", Color(0, 1, 0, 0)))
	check(query.add(KitTransform2D, &"position", Vector2(0, 5)))
	check(query.add_field(KitTransform2D, &"position", &"scale", 2.0))
	check(query.add_field(KitMotion2D, &"velocity", &"velocity"))
	var last := query.entities()[1]
	check_eq(last.transform.position, Vector2(3, 7))
	check_eq(last.get_component(KitSprite2D).modulate, Color.YELLOW)
	check_eq(last.get_component(KitMotion2D).velocity, Vector2(2, 4))


func test_a_sum_that_one_row_cannot_hold_changes_no_row():
	var query := row(2, [KitCircleCollider2D.new(), Data.new(), Objects.new()])
	query.write(KitCircleCollider2D, &"radius", [9.0, 2.0])
	check(not query.add(KitCircleCollider2D, &"radius", -5))
	check_error("radius")
	check_eq(query.read(KitCircleCollider2D, &"radius"), PackedFloat32Array([9, 2]))
	for type in [Data, Objects]:
		var values := PackedInt64Array([1 << 60, 9223372036854775806])
		query.write(type, &"whole", values)
		check(not query.add(type, &"whole", 2) and not query.add(type, &"whole", NAN))
		check_errors(["an int", "an int"])
		check(query.add(type, &"whole", 1))
		check_eq(query.read(type, &"whole"), PackedInt64Array([values[0] + 1, values[1] + 1]))


func test_wrong_fields_and_amounts_are_refused():
	var query := row(2, [Data.new(), Objects.new()])
	var before := world.checksum()
	for type in [Data, Objects]:
		var results := [
			query.fill(type, &"hole", 1),
			query.fill(type, &"whole", "one"),
			query.add(type, &"text", "more"),
			query.add(type, &"vector", 1.0),
			query.add(type, &"real", null),
			query.add_field(type, &"real", &"vector"),
			query.add_field(type, &"real", &"whole", INF),
		]
		check(true not in results, str(results))
		check_errors(["whole", "String", "a number", "`amount`", "`amount`", "source", "`scale`"])
	world.spawn([])
	for type in [Data, Objects]:
		check(not world.query([]).add(type, &"whole", 1))
		check_error("has no")
	world.query([]).entities()[2].despawn()
	check_eq(query.read(Data, &"whole"), query.read(Objects, &"whole"))
	check_eq(world.checksum(), before)


func test_each_row_is_filled_with_an_array_of_its_own():
	var query := row(2, [Bag.new()])
	query.fill(Bag, &"items", ["rope"])
	query.entities()[0].get_component(Bag).items.append("torch")
	check_eq(query.read(Bag, &"items"), [["rope", "torch"], ["rope"]])


func test_an_object_of_the_wrong_class_takes_a_write_back():
	var query := row(2, [Bag.new()])
	check(not query.write(Bag, &"curve", [Curve.new(), Gradient.new()]))
	check_error("row 1")
	check_eq(query.read(Bag, &"curve"), [null, null])


func test_setters_run_and_may_despawn():
	var query := row(3, [Bag.new()])
	query.write(Bag, &"weight", [9, 2, 8])
	check(query.add(Bag, &"weight", 3))
	check_eq(query.read(Bag, &"weight"), PackedInt64Array([5]))


## The model is a plain object for each entity, which GDScript's own operators change.
func test_random_play_ends_as_a_loop_over_plain_objects_does():
	for type in [Data, Objects]:
		for play in 6:
			random.seed = play + 100 * int(OS.get_environment("FERROKIT_SEED"))
			world = new_world()
			var model := {}
			var queries := [world.query([type]), world.query([type]).without([KitSprite2D])]
			for turn in 300:
				_change_entities(type, model)
				var plain := random.randi() % 2
				var rows := model.keys().filter(_matches.bind(model, plain))
				_change_column(type, queries[plain], rows.map(func(it): return model[it]))
			var rows := model.keys().filter(_matches.bind(model, 0))
			check(queries[0].entities() == rows and rows.size() > 10)
			for field in ["whole", "real", "vector", "drift", "text"]:
				var expected := rows.map(func(it): return model[it].get(field))
				var label := "%s, seed %d" % [field, random.seed]
				check_eq(Array(queries[0].read(type, field)), expected, label)
				check_eq(rows.map(func(it): return it.get_component(type).get(field)), expected)


func _matches(entity: KitEntity, model: Dictionary, plain: int) -> bool:
	return model[entity] != null and not (plain and entity.has_component(KitSprite2D))


func _any(field: String) -> Variant:
	match field:
		"whole":
			return random.randi_range(-1000, 1000)
		"real":
			return random.randf_range(-50, 50) / 3.0
		"text":
			return str(random.randi())
	return Vector2(random.randi_range(-64, 64), random.randi_range(-64, 64)) / 4.0


func _change_entities(type: GDScript, model: Dictionary):
	var values := {whole = _any("whole"), real = _any("real"), drift = _any("drift")}
	var choice := random.randi() % 7
	if choice < 3 or model.is_empty():
		var extra := [KitSprite2D.new()] if choice == 0 else []
		model[world.spawn([make(type, values)] + extra)] = make(Objects, values)
		return
	var entity: KitEntity = model.keys()[random.randi() % model.size()]
	if choice == 3:
		entity.despawn()
		model.erase(entity)
	elif not model[entity]:
		entity.add_component(make(type, values))
		model[entity] = make(Objects, values)
	elif choice == 4:
		entity.remove_component(type)
		model[entity] = null
	else:
		entity.get_component(type).whole += values.whole
		model[entity].whole += values.whole


func _change_column(type: GDScript, query: KitQuery, rows: Array):
	var field: String = ["whole", "real", "vector", "text"][random.randi() % 4]
	var source: String = "drift" if field == "vector" else ["whole", "real"][random.randi() % 2]
	var choice := random.randi() % (12 if field != "text" else 2)
	if choice == 0:
		var value = _any(field)
		check(query.fill(type, field, value))
		rows.map(func(it): it[field] = value)
	elif choice == 1:
		var values = query.read(type, field)
		for index in rows.size():
			values[index] = _any(field)
			rows[index][field] = values[index]
		check(query.write(type, field, values))
	elif choice < 7:
		var amount = _any(source)
		check(query.add(type, field, amount))
		rows.map(func(it): it[field] += amount)
	else:
		var scale := random.randi_range(-4, 4) / 4.0
		check(query.add_field(type, field, source, scale))
		rows.map(func(it): it[field] += it[source] * scale)

extends "world_case.gd"

const FOLDER := "res://world/scene_file/"
const SHEET := FOLDER + "sheet.tres"
const SWORD := FOLDER + "sword.tres"
const HEADER := "ferrokit_scene: 1\nentities:\n"

var folder := "user://scenes_%d_%d/" % [OS.get_process_id(), Time.get_ticks_usec()]


func after_each():
	SceneGuard.calls.clear()


func test_files_of_version_1_load():
	for file in ["version_1.yaml", "version_1.json"]:
		check_ok(world.load_scene(FOLDER + file))
		var found := world.find_by_uuid("6f1c2a34-9b7e-4d10-8a55-0123456789ab")
		var stats: SceneStats = found.get_component(SceneStats)
		check_eq([world.entity_count(), found.name], [3, "ball"])
		check_eq([world.gravity, world.pixels_per_meter], [Vector2(0, 500), 64.0])
		check_eq(found.get_component(KitSprite2D).texture, load(SHEET))
		check_eq(found.get_component(KitSprite2D).modulate, Color.RED)
		check_eq([stats.points, stats.title, stats.mood], [3, "Zoë", SceneStats.Mood.VERY_ANGRY])
		check_eq(
			[stats.loot[0].weight, stats.notes, stats.speed], [7, {"home": Vector2(1, 2)}, 1.0]
		)
		check_eq(stats.target.transform.position, Vector2(300, 0))
		check_eq(stats.target.get_component(KitRigidBody2D).body_type, KitRigidBody2D.KINEMATIC)
		steps(120)
		check_near(found.transform.position, Vector2(0, 91.5), 0.5)


func test_field_that_version_1_leaves_out_has_its_default_of_that_time():
	check_ok(world.load_scene(FOLDER + "version_1_defaults.yaml"))
	var spelled_out: Array = world.to_data().entities.map(func(entity): return entity.components)
	var bare := spelled_out.map(func(parts): return {components = parts[-1].keys()})
	check_ok(world.from_data({ferrokit_scene = 1, entities = bare}))
	check_eq(world.to_data().entities.map(func(entity): return entity.components), spelled_out)
	check_eq(spelled_out[0][-1], {"KitBoxCollider2D": {"restitution_threshold": 50.0}})


## Files leave out a built-in field that has its default, so a new default needs a new version.
func test_built_in_defaults_are_those_of_version_2():
	check_ok(world.load_scene(FOLDER + "version_2_defaults.yaml"))
	for entity in world.to_data().entities:
		for component in entity.components:
			check_eq(component.values(), [{}], str(component.keys()))
	var text := FileAccess.get_file_as_string(FOLDER + "version_2_defaults.yaml")
	for type in built_in_classes():
		check(type + ":" in text, type + " is not in the file")
		var fields := text.get_slice(type + ":", 1).get_slice("- components:", 0)
		for property in ClassDB.class_get_property_list(type):
			if (
				property.usage & PROPERTY_USAGE_STORAGE
				and not property.name.begins_with("resource_")
			):
				check(
					" %s:" % property.name in fields,
					"%s.%s is not in the file" % [type, property.name]
				)


func test_script_variables_of_version_1_load():
	for file in ["version_1_variables.yaml", "version_1_variables.json"]:
		check_ok(world.load_scene(FOLDER + file))
		var stats: SceneStats = world.find_by_name("hero").get_component(SceneStats)
		check_eq(stats.scratch, 0, "these files hold only exported variables")
		stats.scratch = 1
		check_stats(stats, world.find_by_name("friend"))


func test_files_from_other_editors_load_alike():
	for file in ["version_1.yaml", "version_1.json"]:
		world = new_world()
		world.load_scene(FOLDER + file)
		var expected := world.checksum()
		# An export drops the byte-order mark from a literal.
		var text := String.chr(0xFEFF) + FileAccess.get_file_as_string(FOLDER + file)
		text = text.replace("\n", "\r\n")
		DirAccess.make_dir_recursive_absolute(folder)
		for bytes in [text.to_utf8_buffer(), text.to_utf16_buffer()]:
			FileAccess.open(folder + file, FileAccess.WRITE).store_buffer(bytes)
			world = new_world()
			check_ok(world.load_scene(folder + file))
			check_eq(world.checksum(), expected)


## FERROKIT_SEED picks other mistakes.
func test_mistyped_file_loads_and_runs_or_names_a_line_and_changes_nothing():
	var dice := RandomNumberGenerator.new()
	dice.seed = int(OS.get_environment("FERROKIT_SEED"))
	var others := [
		"", "[]", "{}", "[[]]", "[~]", "-1", "0", "1e30", ".nan", "'::'", '"\\0"', "hero"
	]
	others += [
		"9223372036854775807", "res://", "{$Vector2: [.inf, 0]}", "{$NodePath: a}", "{[]: 1}"
	]
	var pattern := RegEx.create_from_string(r"\[[^\[\]]*\]|[-\w.:/$]*\w")
	var loads := 0
	for file in ["version_1.yaml", "version_1_variables.yaml", "version_1_defaults.yaml"]:
		var text := FileAccess.get_file_as_string(FOLDER + file)
		var words := pattern.search_all(text, text.find("entities:"))
		for i in 200:
			var word := words[dice.randi() % words.size()]
			var other: String = others[dice.randi() % others.size()]
			if i % 3 == 0:
				other = words[dice.randi() % words.size()].get_string()
			var before := world.checksum()
			var result := load_text(
				text.left(word.get_start()) + other + text.substr(word.get_end())
			)
			if result.ok:
				loads += 1
				steps(2)
			else:
				check("line " in result.message and world.checksum() == before, result.message)
	check(loads > 0 and loads < 600)


func test_file_looks_ordinary():
	var body = make(KitRigidBody2D, {body_type = KitRigidBody2D.STATIC, mass = 0.1})
	var entity := world.spawn([body, make(KitSprite2D, {texture = load(SHEET)})], Vector2(0.3, -8))
	entity.name = "crate"
	check_ok(world.save_scene(folder + "a.yaml"))
	var expected := [
		"ferrokit_scene: 2",
		"settings:",
		"  gravity: [0.0, 980.0]",
		"  pixels_per_meter: 100.0",
		"  solver_iterations: 4",
		"entities:",
		"  - name: crate",
		"    uuid: " + entity.uuid,
		"    components:",
		"      - KitTransform2D:",
		"          position: [0.3, -8.0]",
		"      - KitRigidBody2D:",
		"          body_type: STATIC",
		"          mass: 0.1",
		"      - KitSprite2D:",
		"          texture: " + SHEET,
		"",
	]
	var text := FileAccess.get_file_as_string(folder + "a.yaml")
	check_eq(text.replace('"', ""), "\n".join(expected))


func test_every_field_of_every_component_survives_both_formats():
	var dice := RandomNumberGenerator.new()
	dice.seed = 1
	var partner := world.spawn([])
	for type in built_in_classes().filter(
		func(type):
			return type not in ["KitTileMapBody2D", "KitNodeBody2D", "KitTileChunkCollider2D"]
	):
		for i in 5:
			var entity := world.spawn([scrambled(type, dice, partner)], Vector2(dice.randf(), i))
			entity.name = ["", "null", "1.10", "a: b # c", "存档\n"][i]
	check(world.entity_count() > 40)
	for file in ["a.yaml", "a.json", "A.YML"]:
		var copy := new_world()
		check_ok(world.save_scene(folder + file))
		check_ok(copy.load_scene(folder + file))
		check_eq(copy.checksum(), world.checksum(), file)
		check_eq(copy.to_data(), world.to_data(), file)


func test_script_variables_survive_files_and_every_save_serializer():
	var friend := ball()
	var original: SceneStats = world.spawn([]).add_component(full_stats(friend))
	var saves := KitSaveSubsystem.new()
	saves.directory = folder
	var copies := []
	for serializer in [KitJsonSerializer, KitYamlSerializer, KitBinarySerializer]:
		saves.serializer = serializer.new()
		check_ok(saves.save("a", {"world": world.to_data()}))
		copies.append(new_world())
		check_ok(copies[-1].from_data(saves.load("a").data.world))
	for file in ["a.yaml", "a.json"]:
		check_ok(world.save_scene(folder + file))
		copies.append(new_world())
		check_ok(copies[-1].load_scene(folder + file))

	for copy in copies:
		var stats: SceneStats = copy.find_by_uuid(original.entity.uuid).get_component(SceneStats)
		check_stats(stats, copy.find_by_uuid(friend.uuid))


func test_data_shares_nothing_with_the_world_and_survives_godots_json():
	var stats: SceneStats = ball().add_component(make(SceneStats, {notes = {"list": ["a"]}}))
	var data := world.to_data()
	stats.notes.list.append("b")
	check_ok(world.from_data(data))
	world.query([SceneStats]).entities()[0].get_component(SceneStats).notes.list.append("c")
	check_ok(world.from_data(JSON.parse_string(JSON.stringify(data))))
	stats = world.query([SceneStats]).entities()[0].get_component(SceneStats)
	check_eq([stats.notes, stats.points], [{"list": ["a"]}, 10])


func test_reference_to_a_despawned_entity_becomes_null():
	var gone := ball()
	var holder := world.spawn([make(SceneStats, {target = gone})])
	gone.despawn()
	check_ok(world.from_data(world.to_data()))
	check_eq(world.find_by_uuid(holder.uuid).get_component(SceneStats).target, null)


func test_missing_parts_take_their_defaults():
	world.gravity = Vector2.ZERO
	check_ok(load_text(HEADER + "- {}\n- components:\n  - KitCircleCollider2D:\n  - SceneStats"))
	var entity: KitEntity = world.query([SceneStats]).entities()[0]
	check_eq(entity.get_component(KitCircleCollider2D).radius, 10.0)
	check_eq([world.entity_count(), entity.uuid.length(), world.gravity], [2, 36, Vector2.ZERO])
	check_ok(load_text("ferrokit_scene: 1\nsettings:\n  solver_iterations: 8"))
	check_eq([world.entity_count(), world.gravity], [0, Vector2(0, 980)])


func test_mistake_names_its_entity_and_line_and_changes_nothing():
	var survivor := ball(Vector2.ZERO, [SceneGuard.new()])
	var before := world.checksum()
	SceneGuard.calls.clear()
	var mistakes := {
		"KitCircleColider2D":
		'no component "KitCircleColider2D" (did you mean KitCircleCollider2D?)',
		"KitCircleCollider2D: {radious: 1}": 'no field "radious" (did you mean radius?)',
		"KitCircleCollider2D: {radius: 0}": "`radius` must be finite and from 0.001",
		"KitCircleCollider2D: {radius: .nan}": "`radius` must be",
		"KitCircleCollider2D: {radius: '1,5'}": 'expected a number, found "1,5"',
		"KitCircleCollider2D: {radius: }": "expected a number, found nothing",
		"KitCircleCollider2D: {sensor: yes}": "expected true or false",
		"KitCircleCollider2D: {collision_layer: -1}": "`collision_layer` must be",
		"KitCircleCollider2D: 5": "expected a dictionary",
		"{KitCircleCollider2D: , radius: 1}": "indent the fields",
		"KitBoxCollider2D: {size: [1, 2, 3]}": "expected a list of 2 numbers, found a list of 3",
		"KitPolygonCollider2D: {points: [[0, 0], [1, 1]]}": "encloses an area",
		"KitRigidBody2D: {body_type: FLYING}": "one of DYNAMIC, KINEMATIC, STATIC",
		"KitSprite2D: {frame: 1.5}": "expected a whole number",
		"KitSprite2D: {progress: 1}": 'no field "progress"',
		"KitSprite2D: {modulate: reddish}": "#ff8000",
		"KitSprite2D: {texture: %s}" % SWORD: "expected a Texture2D",
		"KitMotion2D": "only one KitMotion2D",
		"KitCollider2D": "only a base class",
		"SceneStats: {scrap: 1}": 'no field "scrap"',
		"SceneStats: {points: many}": "expected a whole number",
		"SceneStats: {title: 1.10}": "in quotes",
		"SceneStats: {mood: SAD}": "one of CALM, VERY_ANGRY, LEVEL_2",
		"SceneStats: {cell: [1, 9999999999]}": "does not fit 32 bits",
		"SceneStats: {loot: [%s]}" % SHEET: "expected a SceneItem",
		"SceneStats: {prices: {a: b}}": "expected a whole number",
		"SceneStats: {friends: [nobody]}": 'the UUID or name "nobody"',
		"SceneStats: {target: twin}": 'several entities are named "twin"',
		"SceneStats: {notes: {$class: SceneItem}}": "SceneItem",
	}
	var start := "- {name: twin, components: [SceneGuard]}\n- name: twin\n- name: orc\n  components:"
	for mistake in mistakes:
		var result := load_text("%s%s\n  - KitMotion2D\n  - %s" % [HEADER, start, mistake])
		check_fails(result, ERR_INVALID_DATA, ["line 8,", 'entity "orc": ', mistakes[mistake]])
	check_eq([world.checksum(), survivor.is_alive(), SceneGuard.calls], [before, true, []])


func test_mistake_outside_a_component_names_its_line():
	var uuid := ball().uuid
	var twice := HEADER + "- uuid: %s\n- uuid: %s" % [uuid, uuid.to_upper()]
	var settings := "ferrokit_scene: 1\nsettings:\n  gravity: [0, 0]\n  solver_iterations: 0"
	check_fails(load_text(twice), ERR_INVALID_DATA, ["line 4,", "the same UUID"])
	check_fails(load_text(HEADER + "- {}\n- uuid: x"), ERR_INVALID_DATA, ["line 4,", "a UUID"])
	check_fails(load_text(HEADER + "- {}\n- nane: x"), ERR_INVALID_DATA, ["line 4,", "number 2"])
	check_fails(load_text(settings), ERR_INVALID_DATA, ["line 4,", "`solver_iterations`"])
	var json := '{"ferrokit_scene": 1,\r\n"entities": [\r\n{"name": "é", "components": ["X"]}]}'
	check_fails(load_text(json, "a.json"), ERR_INVALID_DATA, ["line 3, column 30", '"é"'])
	check_eq([world.entity_count(), world.gravity], [1, Vector2(0, 980)])


func test_failures_differ_by_cause():
	check_fails(world.load_scene(folder + "none.yaml"), ERR_FILE_NOT_FOUND, ["none.yaml"])
	check_fails(world.load_scene("res://none.yaml"), ERR_FILE_NOT_FOUND)
	check_fails(world.load_scene(SHEET), ERR_INVALID_PARAMETER, [".yaml"])
	check_fails(world.save_scene(folder + "a.tscn"), ERR_INVALID_PARAMETER, [".json"])
	check_fails(world.save_scene("a.yaml"), ERR_INVALID_PARAMETER, ["user://"])
	check_fails(load_text(""), ERR_FILE_CORRUPT)
	check_fails(load_text(HEADER + "- {name: a\n- b"), ERR_FILE_CORRUPT, ["line "])
	check_fails(load_text("lives: 3"), ERR_FILE_CORRUPT, ["ferrokit_scene"])
	check_fails(load_text("novelty: 1\nferrokit_scene: 3"), ERR_FILE_UNRECOGNIZED, ["version 3"])
	var missing := HEADER + "- components:\n  - KitSprite2D: {texture: res://none.png}"
	check_fails(load_text(missing), ERR_FILE_MISSING_DEPENDENCIES, ["line 4,", "none.png"])
	check_fails(load_text("[".repeat(5000), "a.json"), ERR_INVALID_DATA, ["nesting limit"])
	check_fails(world.save_scene(folder + "a.json/b.json"), ERR_FILE_CANT_WRITE)
	for data in [null, 3, [], {}, RefCounted.new()]:
		check_fails(world.from_data(data), ERR_FILE_CORRUPT)


func test_file_runs_no_script_but_the_projects_components():
	var trap := FOLDER + "scene_trap.gd"
	for component in [
		"SceneTrap",
		'"%s"' % trap,
		"KitSprite2D: {texture: %s}" % trap,
		'KitSprite2D: {texture: "%s::1"}' % trap,
		"KitSprite2D: {texture: res://../tests/world/scene_file/sheet.tres}",
		"KitSprite2D: {texture: user://sheet.tres}",
		"SceneStats: {anything: {$Resource: %s}}" % trap,
		"SceneStats: {script: %s}" % trap,
	]:
		check_fails(load_text(HEADER + "- components:\n  - " + component), ERR_INVALID_DATA)
	check(not Engine.has_meta("scene_trap_sprung"))


func test_resource_that_is_built_into_another_file_is_found_again():
	world.spawn([make(KitSprite2D, {texture = load(SHEET).atlas})]).name = "a"
	check_ok(world.save_scene(folder + "a.yaml"))
	world.clear()
	check(not ResourceLoader.has_cached(SHEET + "::page"))
	check_ok(world.load_scene(folder + "a.yaml"))
	check_eq(world.find_by_name("a").get_component(KitSprite2D).texture.get_width(), 64)


func test_texture_made_at_run_time_needs_a_path_only_to_leave_memory():
	var texture := PlaceholderTexture2D.new()
	var saves := KitSaveSubsystem.new()
	saves.directory = folder
	check_ok(world.save_scene(folder + "a.yaml"))
	var earlier := FileAccess.get_file_as_string(folder + "a.yaml")
	world.spawn([make(KitSprite2D, {texture = texture})]).name = "dot"

	check_ok(world.from_data(world.to_data()))
	check_fails(saves.save("a", world.to_data()), ERR_INVALID_DATA, ['["texture"]'])
	check_fails(world.save_scene(folder + "a.yaml"), ERR_INVALID_DATA, ['"dot"', "no file"])
	check_eq(FileAccess.get_file_as_string(folder + "a.yaml"), earlier)

	texture.take_over_path("res://generated/dot.tres")
	check_ok(world.save_scene(folder + "a.yaml"))
	check_ok(world.load_scene(folder + "a.yaml"))
	check_eq(world.find_by_name("dot").get_component(KitSprite2D).texture, texture)


func test_script_needs_a_class_name_only_to_leave_memory():
	var script := load("res://world/health.gd")
	world.spawn([make(script, {points = 4})]).name = "orc"
	check_ok(world.from_data(world.to_data()))
	check_eq(world.find_by_name("orc").get_component(script).points, 4)
	var words := ['"orc"', "health.gd", "class_name"]
	check_fails(world.save_scene(folder + "a.yaml"), ERR_INVALID_DATA, words)


func test_old_behaviours_are_destroyed_and_new_ones_created_with_everything_in_place():
	var old := world.spawn([make(SceneGuard, {drops_loot = true})])
	old.name = "old"
	SceneGuard.calls.clear()
	var scene := "- name: a\n  components: [SceneGuard: {ward: b}]\n- name: b"
	check_ok(load_text(HEADER + scene))
	check_eq(SceneGuard.calls, ["destroy old", "create a for b"])
	check_eq([old.is_alive(), world.entity_count()], [false, 2])


func test_loading_inside_a_callback_is_refused():
	var data := world.to_data()
	var results := []
	ball()
	ball()
	world.collision_started.connect(
		func(_contact):
			results.append_array([world.to_data().entities.size(), world.from_data(data)])
	)
	steps()
	check_error("call_deferred")
	check_eq([results, world.entity_count()], [[2, null], 2])


func test_node_gets_its_saved_entity_back():
	var node := add_node(world, "Player")
	node.entity.transform.position = Vector2(5, 6)
	var uuid: String = node.entity.uuid
	var data := world.to_data()
	node.entity.transform.position = Vector2.ZERO
	node.name = "Renamed"
	node.despawned.connect(check.bind(false, "the node was dismissed"))
	check_ok(world.from_data(data))
	await frames(2)
	check_eq([world.entity_count(), node.entity.uuid, node.position], [1, uuid, Vector2(5, 6)])


func test_node_of_another_run_is_found_by_its_path():
	add_node(world, "Player").entity.get_component(SceneStats).points = 3
	add_node(world, "Gone")
	var later := new_world()
	var player := add_node(later, "Player")
	var stranger: KitEntity = add_node(later, "Stranger").entity
	check_ok(later.from_data(world.to_data()))
	check_eq(player.entity.get_component(SceneStats).points, 3)
	check_eq([later.entity_count(), stranger.is_alive()], [3, true])
	player.free()
	check_eq(later.find_by_name("Player"), null)
	check(later.find_by_name("Gone").is_alive())


func add_node(parent: KitWorld2D, node_name: String) -> KitEntity2D:
	var node := KitEntity2D.new()
	node.name = node_name
	node.components = [SceneStats.new()]
	parent.add_child(node)
	return node


func built_in_classes() -> Array:
	var bases := ["KitBehaviour", "KitData", "KitCollider2D", "KitJoint2D", "KitNativeScript"]
	var names := Array(ClassDB.get_inheriters_from_class("KitComponent"))
	names.sort()
	return names.filter(func(type): return type not in bases)


## A component with a valid value in each field, of which most are not the default.
func scrambled(type: String, dice: RandomNumberGenerator, partner: KitEntity) -> KitComponent:
	var component: KitComponent = ClassDB.instantiate(type)
	var number := func(): return dice.randf_range(0.1, 1.0)
	for property in ClassDB.class_get_property_list(type):
		if property.name.begins_with("resource_"):
			continue
		var starts_at_one: bool = property.hint_string.get_slice(",", 0).to_float() == 1.0
		var values := {
			TYPE_BOOL: dice.randf() < 0.5,
			TYPE_INT: dice.randi_range(1, 2) if property.hint != PROPERTY_HINT_ENUM else 1,
			TYPE_FLOAT: number.call() + float(starts_at_one),
			TYPE_VECTOR2: Vector2(number.call(), number.call()),
			TYPE_COLOR: Color(number.call(), 0, 2, 0.5),
			TYPE_PACKED_VECTOR2_ARRAY:
			[Vector2.ZERO, Vector2(9, number.call()), Vector2(0, 9), Vector2.ZERO],
			TYPE_OBJECT: {"texture": load(SHEET), "other": partner}.get(property.name),
		}
		if property.type in values:
			component.set(property.name, values[property.type])
	return component


## Passes when the variables are those of [method full_stats].
func check_stats(stats: SceneStats, friend: KitEntity):
	var expected := full_stats(friend)
	for property in expected.get_script().get_script_property_list():
		check_eq(stats.get(property.name), expected.get(property.name), property.name)


## The files of version 1 hold these, so they never change.
func full_stats(friend: KitEntity) -> SceneStats:
	var stats := SceneStats.new()
	stats.points = 9223372036854775807
	stats.speed = INF
	stats.title = "$yes"
	stats.tag = &"orc"
	stats.mood = SceneStats.Mood.LEVEL2
	stats.cell = Vector2i(-1, 2)
	stats.tint = Color(0.1, 0.2, 0.3, 0.4)
	stats.route = [Vector2(0.1, INF)]
	stats.words = ["a", ""]
	stats.stops = [Vector2.ONE, Vector2.UP]
	stats.icon = load(SHEET)
	stats.loot = [load(SWORD), null]
	stats.prices = {&"sword": 3}
	stats.marks = {Vector2i(1, 2): load(SWORD)}
	stats.notes = {1: 1.0, "1": [Rect2(1, 2, 3, 4), load(SWORD)]}
	stats.anything = Vector2(1, 2)
	stats.target = friend
	stats.friends = [friend, null]
	stats.scratch = 1
	return stats


func load_text(text: String, file := "a.yaml") -> KitSaveResult:
	DirAccess.make_dir_recursive_absolute(folder)
	FileAccess.open(folder + file, FileAccess.WRITE).store_string(text)
	return world.load_scene(folder + file)


func check_ok(result: KitSaveResult):
	check(result.ok, result.message)


func check_fails(result: KitSaveResult, error: Error, texts := []):
	var matches := result.error == error and texts.all(func(text): return text in result.message)
	var got := [error_string(error), texts, error_string(result.error), result.message]
	check(matches, "expected %s with %s, got %s: %s" % got)

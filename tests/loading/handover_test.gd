extends "res://loading/fixtures/loading_case.gd"
## What a task hands to the game: of which class it is, and that it is the game's alone.

const MODES := [
	ResourceLoader.CACHE_MODE_REUSE,
	ResourceLoader.CACHE_MODE_IGNORE,
	ResourceLoader.CACHE_MODE_REPLACE,
]


func test_type_hint_can_be_any_base_class():
	var item := Files.write("tres", "")
	ResourceSaver.save(LoadingTestItem.new(), item)
	var files := {
		Files.write("json", "{}"): "JSON",
		Files.write("gdshader", "shader_type canvas_item;"): "Shader",
		Files.texture(): "GradientTexture1D",
		Files.level(): "PackedScene",
		"res://loading/fixtures/item.gd": "GDScript",
		item: "Resource",
	}
	for path in files:
		var hint: String = files[path]
		while hint:
			var task := Scenes.load(path, hint)
			check(await task.wait() != null, "%s as %s: %s" % [path, hint, task.message])
			hint = ClassDB.get_parent_class(hint)
			task = null
			await frames(1)
		var misfit := Scenes.load(path, "Curve")
		await misfit.wait()
		check_eq(misfit.message, '"%s" is not a Curve.' % path)


func test_base_class_hint_reads_a_cached_file_again():
	var path := Files.write("json", "{}")
	var cached := load(path)
	var copy = await Scenes.load(path, "Resource", false, ResourceLoader.CACHE_MODE_IGNORE).wait()
	check(copy is JSON and copy != cached)


func test_replaced_part_stays_detached_and_a_freed_one_is_left_alone():
	for mode in MODES:
		var task := Scenes.load_all([_sky(), _sky()], "", false, mode)
		var textures: Array = await task.wait()
		var old: Gradient = textures[0].gradient
		check(old.changed.has_connections(), "a loaded part tells its resource of changes")
		for texture in textures:
			check_eq(
				ResourceLoader.load_threaded_get_status(texture.resource_path),
				ResourceLoader.THREAD_LOAD_INVALID_RESOURCE
			)
			texture.gradient = Gradient.new()
		await Scenes.load(textures[0].resource_path).wait()
		await idle(60)
		check(not old.changed.has_connections(), "cache mode %d" % mode)


func test_many_loads_leave_nothing_in_the_cache():
	var paths := range(150).map(func(_i): return _sky())
	for path in paths:
		check(await Scenes.load(path).wait() != null)
	await idle(2)
	check_eq(paths.slice(0, -1).filter(ResourceLoader.has_cached), [])


func _sky() -> String:
	var texture := GradientTexture1D.new()
	texture.gradient = Gradient.new()
	var path := Files.write("tres", "")
	ResourceSaver.save(texture, path)
	return path

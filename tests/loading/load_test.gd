extends "res://loading/fixtures/loading_case.gd"


func test_load_runs_on_another_thread_and_its_result_stays():
	var path := blocked_level()
	var task := Scenes.load(path)
	var finished := record(task.finished)
	await until(func(): return loader.threads().size() == 1)
	check(loader.threads()[0] != OS.get_main_thread_id())
	check_eq([task.path, task.status, task.result], [path, KitLoadTask.LOADING, null])
	check(task.progress < 1.0 and not task.is_finished())

	loader.shut = false
	var scene: PackedScene = await task.wait()
	await idle()
	check_eq(scene.resource_path, path)
	check_eq([task.status, task.progress, task.message], [KitLoadTask.LOADED, 1.0, ""])
	check_eq([task.result, task.result, await task.wait()], [scene, scene, scene])
	check_eq([finished, task.is_finished()], [[scene], true])


func test_progress_rises_in_steps_and_never_falls():
	var parts := []
	for i in 6:
		parts.append(Files.level([Files.slow(15), Files.slow(15)]))
	var task := Scenes.load(Files.level(parts))
	var values := record(task.progress_changed)
	await task.wait()
	check(values.size() > 1, str(values))
	check_rising(values)


func test_finished_fires_later_while_paused_and_with_no_reference_kept():
	var path := Files.texture()
	var cached := load(path)
	get_tree().paused = true
	var finished := record(Scenes.load(path).finished)
	check_eq(finished, [])
	await until(func(): return not finished.is_empty())
	check_eq(finished, [cached])


func test_one_scene_by_path_and_by_uid_is_one_load():
	var path := Files.level([Files.slow(20)])
	var tasks := []
	for spelling in [path, Files.uid(path), path.replace("://", "://./")]:
		tasks.append(Scenes.load(spelling))
	for task in tasks:
		check(await task.wait() is PackedScene)
		check_eq([task.path, task.result], [path, tasks[0].result])
	check_eq(loader.threads().size(), 1, "loads")


func test_relative_path_starts_at_the_project():
	var task := Scenes.load("loading/fixtures/../fixtures/level.gd")
	check_eq(await task.wait(), Files.Level)
	check_eq(task.path, "res://loading/fixtures/level.gd")


func test_missing_file_fails_once_with_its_path_and_prints_nothing():
	for path in ["res://no_such.tscn", "uid://c0ffee1234", "uid://", "res://loading", ""]:
		var task := Scenes.load(path)
		var finished := record(task.finished)
		check_eq(task.status, KitLoadTask.LOADING)
		check_eq(await task.wait(), null)
		await idle(3)
		check_eq([task.status, finished], [KitLoadTask.FAILED, [null]])
		check((path if path else "empty") in task.message, task.message)


func test_broken_scene_fails_and_loads_once_it_is_repaired():
	var path := Files.broken_scene()
	var task := Scenes.load(path)
	check_eq(await task.wait(), null)
	check(task.status == KitLoadTask.FAILED and path in task.message, task.message)
	check(task.progress < 1.0)
	claim_engine_errors()
	DirAccess.copy_absolute(Files.level(), path)
	check(await Scenes.load(path).wait() is PackedScene)


func test_type_hint_fails_only_the_task_that_gave_it():
	var path := Files.texture()
	var tasks := {}
	for hint in ["PackedScene", "Curve", "NoSuchClass", "Texture2D", ""]:
		tasks[hint] = Scenes.load(path, hint)
	for hint in ["PackedScene", "Curve", "NoSuchClass"]:
		check_eq(await tasks[hint].wait(), null)
		check_eq(tasks[hint].message, '"%s" is not a %s.' % [path, hint])
	check(await tasks["Texture2D"].wait() is Texture2D)
	check(await tasks[""].wait() is Texture2D)


func test_type_hint_can_be_a_script_class():
	var path := Files.write("tres", "")
	ResourceSaver.save(LoadingTestItem.new(), path)
	check(await Scenes.load(path, "LoadingTestItem").wait() is LoadingTestItem)


func test_ignoring_the_cache_gives_each_task_its_own_copy():
	var path := Files.texture()
	var shared := Scenes.load(path)
	var first := Scenes.load(path, "", false, ResourceLoader.CACHE_MODE_IGNORE)
	var second := Scenes.load(path, "", false, ResourceLoader.CACHE_MODE_IGNORE)
	var results := {}
	for task in [shared, first, second]:
		check(await task.wait() is Texture2D)
		results[task.result] = true
	check_eq(results.size(), 3)
	check_eq(load(path), shared.result)


func test_replacing_the_cache_reads_the_file_again():
	var path := Files.texture()
	var texture: GradientTexture1D = await Scenes.load(path).wait()
	var text := FileAccess.get_file_as_string(path) + "width = 7\n"
	FileAccess.open(path, FileAccess.WRITE).store_string(text)
	check_eq(await Scenes.load(path, "", false, ResourceLoader.CACHE_MODE_REPLACE).wait(), texture)
	check_eq(texture.width, 7)


func test_sub_threads_load_every_part():
	# Godot can leak a part that ends just as its scene does, so the first one takes far longer.
	var path := Files.level([Files.slow(200), Files.slow(), Files.slow()])
	var level: Node = (await Scenes.load(path, "", true).wait()).instantiate()
	check_eq(level.parts.filter(func(part): return part != null).size(), 3)
	level.free()


func test_cancelled_load_is_collected_and_frees_its_resource():
	var path := blocked_level()
	var task := Scenes.load(path)
	var finished := record(task.finished)
	await until(func(): return loader.threads().size() == 1)
	task.cancel()
	check_eq([task.status, finished], [KitLoadTask.CANCELLED, []])
	await idle(2)
	check_eq([finished, await task.wait()], [[null], null])

	loader.shut = false
	var collected := ResourceLoader.THREAD_LOAD_INVALID_RESOURCE
	await until(func(): return ResourceLoader.load_threaded_get_status(path) == collected)
	check(not ResourceLoader.has_cached(path))
	check_eq([task.status, finished], [KitLoadTask.CANCELLED, [null]])


func test_load_cancelled_in_its_first_frame_never_starts():
	Scenes.load(Files.slow()).cancel()
	await idle()
	check_eq(loader.threads(), [])


func test_cancelling_one_task_leaves_the_other_and_an_ended_one_alone():
	var path := Files.slow(10)
	var cancelled := Scenes.load(path)
	var kept := Scenes.load(path)
	cancelled.cancel()
	check(await kept.wait() != null)
	kept.cancel()
	check(kept.status == KitLoadTask.LOADED and kept.result != null)


func test_handlers_may_cancel_wait_and_load():
	var task := Scenes.load(Files.texture())
	var inner := []
	task.progress_changed.connect(task.cancel.unbind(1))
	task.finished.connect(
		func(_result): inner.append_array([task.wait(), Scenes.load(task.path)]), CONNECT_ONE_SHOT
	)
	await until(func(): return not inner.is_empty())
	check_eq([task.status, inner[0]], [KitLoadTask.CANCELLED, null])
	check(await inner[1].wait() is Texture2D)


func test_load_all_gives_one_progress_and_the_resources_in_order():
	var paths: Array[String] = [Files.slow(30), Files.texture(), Files.slow(30), Files.level()]
	paths.append(paths[0])
	var task := Scenes.load_all(paths)
	var values := record(task.progress_changed)
	var resources: Array = await task.wait()
	check_eq(resources.map(func(resource): return resource.resource_path), Array(paths))
	check(values.size() > 1, str(values))
	check_rising(values)
	check_eq(await Scenes.load_all(PackedStringArray(paths)).wait(), resources)
	check_eq(await Scenes.load_all([]).wait(), [])


func test_load_all_names_each_failure():
	var task := Scenes.load_all(["res://a.tscn", Files.texture(), "res://b.tscn"])
	check_eq(await task.wait(), null)
	var lines := task.message.split("\n")
	check(lines.size() == 2 and "a.tscn" in lines[0] and "b.tscn" in lines[1], task.message)


func test_bad_arguments_get_one_error_and_no_task():
	check_eq(Scenes.load("res://a.tscn", "", false, 1 << 40), null)
	check_error("is not a cache mode")
	check_eq(Scenes.load_all(["res://a.tscn", 5]), null)
	check_error("paths[1] is not a string")
	check_eq(Scenes.load_all(null), null)
	check_error("paths is not an array")
	Scenes.quit(1 << 40)
	check_error("out of range")


func test_other_threads_are_refused():
	var task := Scenes.load(Files.texture())
	var calls := [
		Scenes.load.bind("a"),
		Scenes.load_all.bind([]),
		Scenes.change_to.bind("a"),
		Scenes.change_through.bind("a", "b"),
		Scenes.reload,
		Scenes.quit,
		Scenes.set_arguments.bind({}),
		task.cancel,
		task.wait,
	]
	for callable in calls:
		var thread := Thread.new()
		thread.start(callable)
		check_eq(thread.wait_to_finish(), null)
		check_error("called from another thread")
	check(await task.wait() != null)

extends "res://loading/fixtures/loading_case.gd"


class Door:
	extends Node

	func await_wait(start: Callable, tasks: Array):
		var task: KitLoadTask = start.call()
		tasks.append(weakref(task))
		await task.wait()

	func await_finished(start: Callable, tasks: Array):
		var task: KitLoadTask = start.call()
		tasks.append(weakref(task))
		await task.finished


func test_old_scene_runs_until_the_new_one_is_ready():
	await Scenes.change_to(Files.level()).wait()
	var old := current()
	var path := blocked_level()
	var task := Scenes.change_to(path)
	var frames_before: int = old.frames
	await idle()
	check(current() == old and old.frames >= frames_before + 9)

	loader.shut = false
	check(await task.wait() is PackedScene)
	check(current().is_node_ready() and current().scene_file_path == path)
	check(not is_instance_valid(old))


func test_failed_change_keeps_the_old_scene():
	await Scenes.change_to(Files.level()).wait()
	var old := current()
	for path in ["res://no_such.tscn", Files.texture(), Files.broken_scene()]:
		var task := Scenes.change_to(path)
		check_eq(await task.wait(), null)
		check(task.status == KitLoadTask.FAILED and path in task.message, task.message)
	claim_engine_errors()
	check_eq(current(), old)


func test_failed_change_warns_if_nobody_holds_or_awaits_its_task():
	var forget := func(): Scenes.change_to("res://no_such.tscn")
	forget.call()
	await idle()
	check_error('failed unnoticed. "res://no_such.tscn" does not exist')


func test_two_changes_in_one_frame_are_one_change_to_the_later():
	var first := Scenes.change_to(Files.level())
	var second := Scenes.change_to(Files.level())
	await second.wait()
	await idle()
	check_eq([first.status, changes], [KitLoadTask.CANCELLED, [second.path]])


func test_mashed_button_is_one_change():
	var path := blocked_level()
	var task := Scenes.change_to(path)
	for i in 5:
		check_eq(Scenes.change_to(path), task)
		await idle(1)
	loader.shut = false
	await task.wait()
	await idle()
	check_eq(changes, [path])


func test_cancelled_change_changes_nothing():
	var task := Scenes.change_to(Files.level([Files.slow()]))
	await idle(1)
	task.cancel()
	await Scenes.load(task.path).wait()
	await idle()
	check_eq([task.status, changes], [KitLoadTask.CANCELLED, []])


func test_cancel_after_the_old_scene_has_left_does_nothing():
	await Scenes.change_to(Files.level()).wait()
	var task := Scenes.change_to(Files.level())
	current().tree_exited.connect(task.cancel)
	check(await task.wait() is PackedScene)


func test_failed_change_can_be_asked_for_again_from_its_handler():
	var path := "user://late.tscn"
	var task := Scenes.change_to(path)
	await task.wait()
	DirAccess.copy_absolute(Files.level(), path)
	check(await Scenes.change_to(path).wait() is PackedScene)


func test_changes_asked_for_while_scenes_leave_and_enter_follow_in_order():
	var paths := [Files.level(), Files.level(), Files.level()]
	await Scenes.change_to(paths[0]).wait()
	current().tree_exited.connect(Scenes.reload)
	Scenes.change_to(paths[1])
	await until(func(): return changes.size() == 3)
	get_tree().scene_changed.connect(Scenes.change_to.bind(paths[0]), CONNECT_ONE_SHOT)
	check(await Scenes.change_to(paths[2]).wait() != null)
	await until(func(): return changes.size() == 5)
	check_eq(changes, [paths[0], paths[1], paths[1], paths[2], paths[0]])


func test_arguments_stay_until_they_are_cleared():
	var typed: Dictionary[String, int] = {"door": 2}
	Scenes.arguments = typed
	await Scenes.change_to(Files.level()).wait()
	check_eq(current().arguments, {"door": 2})
	var old := current()
	await Scenes.reload().wait()
	check(not is_instance_valid(old))
	check_eq(current().arguments, {"door": 2})
	await Scenes.change_to(Files.level()).wait()
	check_eq(current().arguments, {"door": 2})
	Scenes.arguments.clear()
	await Scenes.change_to(Files.level()).wait()
	check_eq([current().arguments, Scenes.arguments], [{}, {}])


func test_arguments_set_again_or_edited_in_place_are_carried():
	for i in 2:
		Scenes.arguments = {"door": 2}
		await Scenes.change_to(Files.level()).wait()
		check_eq(current().arguments, {"door": 2})
	for i in 2:
		Scenes.arguments["lives"] = 3
		await Scenes.change_to(Files.level()).wait()
		check_eq(current().arguments, {"door": 2, "lives": 3})


func test_door_that_awaits_its_own_change_leaves_no_level_loaded():
	await Scenes.change_to(Files.level()).wait()
	var screen := Files.pack(KitCutScene.new())
	var left := []
	var tasks := []
	for method in ["await_wait", "await_finished"]:
		for start in [Scenes.change_to, func(path): return Scenes.change_through(screen, path)]:
			var path := Files.level()
			var door := Door.new()
			left.append(current().scene_file_path)
			current().add_child(door)
			door.call(method, start.bind(path), tasks)
			await until(func(): return changes.back() == path)
	await idle(3)
	check_eq(tasks.map(func(task): return task.get_ref()), [null, null, null, null])
	check_eq(left.slice(1).filter(ResourceLoader.has_cached), [])


func test_every_change_takes_uid_paths():
	var path := Files.level()
	var screen := Files.write("tscn", "")
	ResourceSaver.save(Files.pack(KitCutScene.new()), screen)
	var uids := [Files.uid(screen), Files.uid(path)]
	check_eq((await Scenes.change_to(uids[1]).wait()).resource_path, path)
	check_eq((await Scenes.reload().wait()).resource_path, path)
	var task := Scenes.change_through(uids[0], uids[1])
	check_eq(Scenes.change_through(screen, path), task, "the same change")
	await task.wait()
	var cutscene := KitCutScene.new()
	cutscene.scene_path = uids[1]
	current().add_child(cutscene)
	await until(func(): return changes.size() == 5)
	check_eq(changes, [path, path, screen, path, path])
	check_eq((await Scenes.load_all(uids).wait())[1].resource_path, path)


func test_all_changes_work_while_paused_and_carry_arguments():
	get_tree().paused = true
	Engine.time_scale = 0.0
	var screen := KitCutScene.new()
	screen.minimum_duration = 0.05
	var path := Files.level()
	var starts := [
		Scenes.change_to.bind(path),
		Scenes.reload,
		Scenes.change_through.bind(Files.pack(screen), path),
	]
	for i in starts.size():
		Scenes.arguments = {"round": i}
		await starts[i].call().wait()
		check_eq(current().arguments, {"round": i})
	check_eq(changes, [path, path, "", path])
	check(get_tree().paused)


func test_change_through_shows_the_screen_and_follows_its_load():
	var wrapper := CanvasLayer.new()
	wrapper.add_child(KitCutScene.new())
	var task := Scenes.change_through(Files.pack(wrapper), blocked_level())
	var values := record(task.progress_changed)
	await idle()
	check(current() is CanvasLayer)
	task.cancel()
	check_eq([task.status, current().get_child(0).scene_path], [KitLoadTask.LOADING, task.path])

	loader.shut = false
	check(await task.wait() is PackedScene)
	check_eq(current().scene_file_path, task.path)
	check_rising(values)


func test_change_through_fails_with_its_screen():
	var task := Scenes.change_through(Files.pack(KitCutScene.new()), "res://no_such.tscn")
	check_eq(await task.wait(), null)
	check("res://no_such.tscn" in task.message and current() is KitCutScene)


func test_leaving_the_screen_for_another_scene_cancels_its_task():
	var menu := Files.level()
	var task := Scenes.change_through(Files.pack(KitCutScene.new()), blocked_level())
	await idle()
	var back := Scenes.change_to(menu)
	loader.shut = false
	await back.wait()
	await idle()
	check_eq([task.status, changes], [KitLoadTask.CANCELLED, ["", menu]])


func test_unfit_screen_fails_the_change():
	var cases := {
		Files.level(): "holds no KitCutScene",
		"res://no_such.tscn": "does not exist",
		PackedScene.new(): "cannot be instantiated",
	}
	for screen in cases:
		var task := Scenes.change_through(screen, Files.level())
		await task.wait()
		check(cases[screen] in task.message, task.message)
	check_eq(changes, [])

	var freed := Node.new()
	freed.free()
	for screen in [null, 5, Resource.new(), freed]:
		check_eq(Scenes.change_through(screen, Files.level()), null)
		check_error("neither a PackedScene nor a path")


func test_reload_with_no_scene_is_misuse():
	check_eq(Scenes.reload(), null)
	check_error("Scenes.reload: there is no current scene")


func test_local_instance_finishes_a_change_that_frees_it():
	await Scenes.change_to(Files.level()).wait()
	var local := KitScenes.new()
	current().add_child(local)
	local.arguments = {"from": "local"}
	await local.change_to(Files.level()).wait()
	check_eq(current().arguments, {"from": "local"})

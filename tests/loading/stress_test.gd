extends "res://loading/fixtures/loading_case.gd"


func play(scenario: String) -> Dictionary:
	return run_godot(["--script", "res://loading/fixtures/game.gd", "--", scenario])


func test_quit_during_loads_is_clean():
	var run := play("quit_during_loads")
	check_clean_exit(run)
	check("quitting" in run.output)


func test_scenes_quit_waits_for_loads_and_changes_no_scene():
	var run := play("quit_politely")
	check_eq(run.code, 7)
	check_clean_exit({"code": 0, "output": run.output})
	check("loaded: true" in run.output and "changed" not in run.output, run.output)


func test_scenes_quit_waits_for_saves():
	var run := play("quit_during_a_save")
	check_clean_exit(run)
	check("saved: true" in run.output, run.output)


func test_500_overlapping_loads_cancels_and_changes_and_then_a_quit():
	var run := play("stress")
	check_clean_exit(run)
	check("unfinished: 0, most endings: 1" in run.output and "quitting" in run.output, run.output)


func test_scenes_with_ferrokits_nodes_and_resources_load_on_threads():
	var paths := range(8).map(func(_i): return Files.kit_scene())
	for scene in await Scenes.load_all(paths, "PackedScene", true).wait():
		var root: Node = scene.instantiate()
		var type_of := func(object): return object.get_class()
		check_eq(root.get_meta("resources").map(type_of), Files.kit_classes("Resource"))
		check_eq(root.get_children().map(type_of), Files.kit_classes("Node"))
		root.free()

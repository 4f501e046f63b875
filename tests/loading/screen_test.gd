extends "res://loading/fixtures/loading_case.gd"

const SCREEN := "res://addons/ferrokit/loading/loading_screen.tscn"


func after_each():
	await until(func(): return curtains().is_empty())
	await super()


func curtains() -> Array:
	return get_tree().root.get_children().filter(func(node): return node is CanvasLayer)


func test_screen_fades_in_fills_its_bar_smoothly_and_fades_into_the_level():
	get_tree().paused = true
	Scenes.arguments = {"door": 1}
	var task := Scenes.change_through(SCREEN, Files.level([Files.slow(20)]))
	await get_tree().scene_changed
	var screen := current()
	var bar := []
	var darkness := []
	while is_instance_valid(screen):
		bar.append(screen.get_node("%Bar").ratio)
		darkness.append(screen.get_node("%Curtain").modulate.a)
		await idle(1)

	check_eq([darkness.front(), darkness.min(), darkness.back()], [1.0, 0.0, 1.0])
	check_eq([bar.front(), bar.back()], [0.0, 1.0])
	for i in range(1, bar.size()):
		check(bar[i] >= bar[i - 1] and bar[i] - bar[i - 1] < 0.2, "the bar jumps: %s" % [bar])
	await task.wait()
	check_eq([current().arguments, curtains().size()], [{"door": 1}, 1])


func test_prompt_shows_only_once_a_press_would_leave():
	var screen: KitLoadingScreen = load(SCREEN).instantiate()
	screen.auto_skip = false
	screen.input_skip = true
	screen.tips = ["Mind the gap."]
	screen.scene_path = blocked_level()
	get_tree().change_scene_to_node(screen)
	await idle(40)
	check_eq(screen.get_node("%Prompt").modulate.a, 0.0)
	check_eq(screen.get_node("%Tip").text, "Mind the gap.")
	loader.shut = false
	await screen.skippable
	await frames(30)
	check(screen.get_node("%Prompt").modulate.a > 0.5)
	check_eq(screen.get_node("%Percent").text, "100%")


func test_failure_is_shown_until_the_screen_starts_over():
	await Scenes.change_through(SCREEN, "res://no_such.tscn").wait()
	var label: Label = current().get_node("%Failure")
	check(label.visible and "res://no_such.tscn" in label.text)
	current().scene_path = Files.level()
	await current().loaded
	check(not label.visible)


func test_failure_after_the_fade_is_not_hidden_behind_it():
	var empty := PackedScene.new()
	empty.take_over_path("user://empty.tscn")
	await Scenes.change_through(SCREEN, empty.resource_path).wait()
	await frames(30)
	check("cannot be instantiated" in current().get_node("%Failure").text)
	check_eq([current().get_node("%Curtain").modulate.a, curtains()], [0.0, []])


func test_screen_laid_over_the_game_removes_itself_and_needs_no_fade():
	var screen: KitLoadingScreen = load(SCREEN).instantiate()
	screen.scene_path = Files.level()
	screen.fade_duration = 0.0
	add_child(screen)
	await screen.tree_exited
	check_eq(changes.size(), 1)

extends TestCase
## Runs the scripts in `pictures`. FERROKIT_RENDERER names another rendering method for them.


## Linux draws on a virtual display, with or without a real one.
func check_pictures(script: String):
	var arguments := ["--audio-driver", "Dummy", "--script", "res://world/pictures/" + script]
	if OS.has_environment("FERROKIT_RENDERER"):
		arguments += ["--rendering-method", OS.get_environment("FERROKIT_RENDERER")]
	var command := [OS.get_executable_path()] + Array(godot_arguments(arguments, false))
	if OS.get_name() == "Linux":
		command = ["xvfb-run", "--auto-servernum"] + command
	var output := []
	var code := OS.execute(command[0], command.slice(1), output, true)
	var text := "".join(output)
	check(code == 0 and " checks" in text, text)
	check(["FAILED", "ERROR", "leaked"].all(func(it): return it not in text), text)


func test_random_scenes_look_as_they_do_with_nodes():
	check_pictures("random_sprites.gd")


func test_effects_show_and_split_no_batch_and_what_is_off_screen_is_not_sent():
	check_pictures("effects.gd")


func test_bars_and_labels_show_their_numbers_and_texts():
	check_pictures("bars_and_labels.gd")


func test_sprites_move_as_nodes_do_and_colliders_can_be_outlined():
	check_pictures("outlines_and_blending.gd")


func test_entity_nodes_pass_on_their_looks_and_glide_in_slow_motion():
	check_pictures("entity_nodes.gd")

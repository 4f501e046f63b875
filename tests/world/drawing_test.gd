extends TestCase


## Linux draws on a virtual display, with or without a real one.
func test_sprites_look_and_move_as_nodes_do_and_colliders_can_be_outlined():
	var arguments := ["--audio-driver", "Dummy", "--script", "res://world/picture.gd"]
	var command := [OS.get_executable_path()] + Array(godot_arguments(arguments, false))
	if OS.get_name() == "Linux":
		command = ["xvfb-run", "--auto-servernum"] + command
	var output := []
	var code := OS.execute(command[0], command.slice(1), output, true)
	var text := "".join(output)
	check(code == 0 and "ERROR" not in text and "leaked" not in text, text)
	check("looks: 0 differ, drawn" in text and "y-sort: 0 differ, drawn" in text, text)
	check("outlines: [(0, 0), (41, 21), (0, 0)]" in text, text)
	check("regions: [(8, 4), (16, 4)]" in text, text)
	for mover in ["sprite", "node"]:
		check(mover + " moves: [4, 4, 4, 4, 4, 4]" in text, text)

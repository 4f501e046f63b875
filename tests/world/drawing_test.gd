extends TestCase


## Linux draws on a virtual display, with or without a real one.
func test_sprites_look_as_sprite_nodes_do():
	var command := [OS.get_executable_path(), "--path", ProjectSettings.globalize_path("res://")]
	command += ["--audio-driver", "Dummy", "--script", "res://world/picture.gd"]
	if OS.get_name() == "Linux":
		command = ["xvfb-run", "--auto-servernum"] + command
	var output := []
	var code := OS.execute(command[0], command.slice(1), output, true)
	var text := "".join(output)
	check(code == 0 and "ERROR" not in text and "leaked" not in text, text)
	check("looks: 0 differ, drawn" in text and "y-sort: 0 differ, drawn" in text, text)

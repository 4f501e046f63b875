@tool
extends "editor_case.gd"

const SCREEN := "res://addons/ferrokit/loading/loading_screen.tscn"


func test_tips_of_an_inherited_screen_are_saved():
	EditorInterface.open_scene_from_path(SCREEN, true)
	await frames(3)
	EditorInterface.get_edited_scene_root().set(&"tips", PackedStringArray(["Mind the gap"]))
	EditorInterface.save_scene_as("res://my_screen.tscn", false)
	await frames(3)
	check("Mind the gap" in FileAccess.get_file_as_string("res://my_screen.tscn"))

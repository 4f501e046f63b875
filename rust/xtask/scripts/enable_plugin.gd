@tool
extends EditorPlugin
## Does in the Project Settings what the tutorial asks for, adds the test's player, and quits.
##
## It cannot await: the editor reloads every script when it finds the extension.

var _frames_since_scan := 0
var _has_run_before := ProjectSettings.has_setting("autoload/Player")


func _process(_delta: float) -> void:
	if _has_run_before or EditorInterface.get_resource_filesystem().is_scanning():
		return
	_frames_since_scan += 1
	if _frames_since_scan == 10:
		EditorInterface.set_plugin_enabled("ferrokit", true)
		# This waits for the help. Godot crashes if it quits while it writes a new extension's.
		EditorInterface.get_script_editor().goto_help("class_name:KitWorld2D")
	elif _frames_since_scan == 20:
		ProjectSettings.set_setting("application/run/main_scene", "res://main.tscn")
		ProjectSettings.set_setting("autoload/Player", "res://player.gd")
		ProjectSettings.save()
		get_tree().quit()

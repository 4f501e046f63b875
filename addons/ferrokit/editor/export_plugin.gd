@tool
extends EditorExportPlugin
## Keeps the editor tools out of every export, and the debugger's agent out of release exports.

var _left_out: Array[String] = []


func _get_name() -> String:
	return "Ferrokit"


func _export_begin(
	_features: PackedStringArray, is_debug: bool, _path: String, _flags: int
) -> void:
	var addon := (get_script() as Script).resource_path.get_base_dir().get_base_dir()
	_left_out = [addon + "/editor/", addon + "/plugin.gd"]
	if not is_debug:
		_left_out.append(addon + "/debugger/")


func _export_file(path: String, _type: String, _features: PackedStringArray) -> void:
	if _left_out.any(func(start: String) -> bool: return path.begins_with(start)):
		skip()

@tool
extends EditorExportPlugin
## Keeps the editor tools out of every export, the debugger's agent out of release exports, and the
## C# classes out of a game that has no C#.

var _left_out: Array[String] = []


## Export plugins see each file in the order of their names, until one skips it. This one must come
## before "C#", which reports an error for each C# file in a project without a solution.
func _get_name() -> String:
	return "Addon: Ferrokit"


func _export_begin(
	_features: PackedStringArray, is_debug: bool, _path: String, _flags: int
) -> void:
	var addon := (get_script() as Script).resource_path.get_base_dir().get_base_dir()
	_left_out = [addon + "/editor/", addon + "/plugin.gd"]
	if not is_debug:
		_left_out.append(addon + "/debugger/")
	if not _has_csharp_project():
		_left_out.append(addon + "/csharp/")


func _export_file(path: String, _type: String, _features: PackedStringArray) -> void:
	if _left_out.any(func(start: String) -> bool: return path.begins_with(start)):
		skip()


## The solution may be in any folder, but Godot wants the project file beside project.godot. The
## feature "dotnet" cannot tell, since plugins are not given the features that other plugins add.
func _has_csharp_project() -> bool:
	for file in DirAccess.get_files_at("res://"):
		if file.get_extension() == "csproj":
			return true
	return false

@tool
extends EditorPlugin
## Adds Ferrokit's autoloads when the plugin is enabled, and removes them when it is disabled.
##
## An autoload or a class of the project's own that has one of these names is left as it is.

const AUTOLOADS: Array[String] = ["Coroutines", "Pools", "Saves", "Scenes", "Sounds"]
const NAME_TAKEN := (
	"Ferrokit: the project has its own %s, so Ferrokit's was left out. "
	+ "To use it, add %s as an autoload under another name."
)


func _enable_plugin() -> void:
	for autoload in AUTOLOADS:
		if _is_ours(autoload):
			continue
		if _is_taken(autoload):
			push_warning(NAME_TAKEN % [autoload, _script_of(autoload)])
		else:
			add_autoload_singleton(autoload, _script_of(autoload))


func _disable_plugin() -> void:
	for autoload in AUTOLOADS:
		if _is_ours(autoload):
			remove_autoload_singleton(autoload)


func _script_of(autoload: String) -> String:
	var folder := (get_script() as Script).resource_path.get_base_dir()
	return folder.path_join("autoloads/%s.gd" % autoload.to_lower())


func _is_ours(autoload: String) -> bool:
	var setting: String = ProjectSettings.get_setting("autoload/" + autoload, "")
	# A star marks a global variable, and the editor writes the path as a UID.
	var script := _script_of(autoload)
	return setting.trim_prefix("*") in [script, ResourceUID.path_to_uid(script)]


func _is_taken(autoload: String) -> bool:
	for script_class in ProjectSettings.get_global_class_list():
		if script_class["class"] == autoload:
			return true
	return ProjectSettings.has_setting("autoload/" + autoload)

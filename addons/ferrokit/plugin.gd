@tool
extends EditorPlugin
## Adds Ferrokit's editor tools and autoloads while the plugin is enabled.
##
## An autoload or a class of the project's own that has one of these names is left as it is.

const DebuggerPlugin := preload("editor/debugger/debugger_plugin.gd")
const ExportPlugin := preload("editor/export_plugin.gd")
const HandleTool := preload("editor/view/handle_tool.gd")
const InspectorPlugin := preload("editor/inspector/inspector_plugin.gd")
const Previews := preload("editor/view/previews.gd")

const AUTOLOADS: Array[String] = ["Coroutines", "Pools", "Saves", "Scenes", "Sounds"]
const NAME_TAKEN := (
	"Ferrokit: the project has its own %s, so Ferrokit's was left out. "
	+ "To use it, add %s as an autoload under another name."
)

var _debugger := DebuggerPlugin.new()
var _export := ExportPlugin.new()
var _handle_tool := HandleTool.new()
var _inspector := InspectorPlugin.new()
var _previews := Previews.new()


func _init() -> void:
	add_child(_previews)
	_previews.changed.connect(update_overlays)
	_handle_tool.changed.connect(update_overlays)


func _enter_tree() -> void:
	add_debugger_plugin(_debugger)
	add_export_plugin(_export)
	add_inspector_plugin(_inspector)


func _exit_tree() -> void:
	_debugger.remove_tabs()
	remove_debugger_plugin(_debugger)
	remove_export_plugin(_export)
	remove_inspector_plugin(_inspector)


func _handles(object: Object) -> bool:
	return object is KitEntity2D


func _edit(object: Object) -> void:
	_handle_tool.edit(object as KitEntity2D)


func _forward_canvas_draw_over_viewport(overlay: Control) -> void:
	_handle_tool.draw(overlay)


func _forward_canvas_gui_input(event: InputEvent) -> bool:
	return _handle_tool.take_input(event)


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

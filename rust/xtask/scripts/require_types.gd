extends SceneTree
## Compiles every script of the project and its addons, with untyped declarations as errors.

const WARNINGS := "debug/gdscript/warnings/"
const AS_ERROR := 2


func _initialize() -> void:
	ProjectSettings.set_setting(WARNINGS + "untyped_declaration", AS_ERROR)
	ProjectSettings.set_setting(WARNINGS + "directory_rules", {})
	# The parser reads its settings when this signal fires.
	await ProjectSettings.settings_changed
	_compile_under("res://")
	quit()


func _compile_under(folder: String) -> void:
	for file in DirAccess.get_files_at(folder):
		if file.get_extension() == "gd":
			ResourceLoader.load(folder.path_join(file), "", ResourceLoader.CACHE_MODE_IGNORE)
	for inner in DirAccess.get_directories_at(folder):
		if not inner.begins_with("."):
			_compile_under(folder.path_join(inner))

extends SceneTree
## Writes the C# that the library generates: generate_csharp.gd -- FERROKITS_FOLDER GAMES_FOLDER


func _initialize() -> void:
	var folders := OS.get_cmdline_user_args()
	for index in folders.size():
		var files: Dictionary = ClassDB.class_call_static(
			&"KitWorld2D", &"_generate_csharp", index == 1
		)
		DirAccess.make_dir_recursive_absolute(folders[index])
		for file: String in files:
			FileAccess.open(folders[index].path_join(file), FileAccess.WRITE).store_string(
				files[file]
			)
	quit()

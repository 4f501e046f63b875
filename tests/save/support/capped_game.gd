extends SceneTree
## Prints how each YAML save in a folder loads: capped_game.gd -- DIRECTORY


func _initialize():
	var saves := KitSaveSubsystem.new()
	saves.directory = OS.get_cmdline_user_args()[0]
	saves.serializer = KitYamlSerializer.new()
	saves.register_class(preload("item.gd"), "Item")
	for slot in saves.list_slots():
		var loaded := saves.load(slot)
		print(slot, " loads" if loaded.ok else " fails: " + loaded.message)
	quit()

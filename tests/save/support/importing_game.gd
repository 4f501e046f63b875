extends SceneTree
## Imports each old save in a folder, and prints its slot: importing_game.gd -- DIRECTORY


func _initialize():
	var saves := KitSaveSubsystem.new()
	saves.directory = OS.get_cmdline_user_args()[0]
	saves.backups = 0
	saves.add_importer(KitImport.store_var)
	for slot in saves.list_slots():
		if saves.slot_info(slot).version == 0 and saves.save(slot, saves.load(slot).data).ok:
			print("imported ", slot)
	print("imported all")
	OS.delay_msec(60000)

extends "support/save_case.gd"

const SUBSYSTEM := "res://save/support/settings_subsystem.tres"


func after_each():
	for setting in ["default_subsystem", "named_subsystems", "editor_suffix"]:
		var path: String = "ferrokit/saves/" + setting
		ProjectSettings.set_setting(path, ProjectSettings.property_get_revert(path))


func test_autoload_has_the_methods_of_its_default_subsystem():
	check_eq(Saves.slot_path("a"), "user://saves%s/a.save" % _suffix())
	Saves.default_subsystem.version = 1
	Saves.register_class(Item, "Item")
	check_ok(Saves.save("a", Item.new("axe")))
	check_ok(await Saves.save_with_preview_async("b", 1, "summary", null).wait())
	Saves.default_subsystem.version = 2
	Saves.add_migration(1, func(item): return item.title)
	check_eq((await Saves.load_async("a").wait()).data, "axe")
	check_eq(Saves.slot_info("b").summary, "summary")
	check_ok(Saves.delete("a"))
	check_eq([Saves.exists("a"), Saves.list_slots()], [false, PackedStringArray(["b"])])


func test_default_subsystem_comes_from_the_project_settings():
	ProjectSettings.set_setting("ferrokit/saves/default_subsystem", SUBSYSTEM)
	var local := _local()
	check_eq(local.slot_path("a"), "user://options%s/a.yaml" % _suffix())
	check(local.default_subsystem.serializer is KitYamlSerializer)
	check_eq([local.default_subsystem.version, load(SUBSYSTEM).directory], [4, "user://options"])
	ProjectSettings.set_setting("ferrokit/saves/editor_suffix", "")
	check_eq(_local().slot_path("a"), "user://options/a.yaml")


func test_broken_setting_never_falls_back_to_other_settings():
	ProjectSettings.set_setting("ferrokit/saves/default_subsystem", "res://gone.tres")
	check_eq(_local().save("a", 1), null)
	check_error("res://gone.tres is no KitSaveSubsystem")


func test_subsystems_are_found_by_name():
	ProjectSettings.set_setting("ferrokit/saves/named_subsystems", {"options": SUBSYSTEM})
	var local := _local()
	local.add_subsystem("progress", saves)
	check_eq(local.get_subsystem("progress"), saves)
	check_eq(local.get_subsystem("options").extension, "yaml")
	check_eq(local.get_subsystem("options"), local.get_subsystem("options"))
	check_eq(local.get_subsystem("other"), null)
	check_error('no subsystem is called "other"')


func _suffix() -> String:
	return "_editor" if OS.has_feature("editor") else ""


func _local() -> KitSaves:
	var local := KitSaves.new()
	add_child(local)
	return local

extends TestCase


## A property of a new object while the project has this setting.
func default_with(type: StringName, setting: String, value):
	var before = ProjectSettings.get_setting("ferrokit/" + setting)
	ProjectSettings.set_setting("ferrokit/" + setting, value)
	var object: Object = ClassDB.instantiate(type)
	ProjectSettings.set_setting("ferrokit/" + setting, before)
	var found = object.get(setting.get_file())
	object.free()
	return found


func test_new_objects_take_the_projects_defaults():
	check_eq(default_with(&"KitWorld2D", "world/gravity", Vector2.ZERO), Vector2.ZERO)
	check_eq(default_with(&"KitWorld2D", "world/pixels_per_meter", 16.0), 16.0)
	check_eq(default_with(&"KitSounds", "sounds/default_bus", &"Effects"), &"Effects")
	check_eq(default_with(&"KitPool", "pools/reset_mode", KitPool.RESET_NONE), KitPool.RESET_NONE)


func test_autoloads_pools_take_them_too():
	var scene := PackedScene.new()
	scene.pack(self)
	ProjectSettings.set_setting("ferrokit/pools/initial_size", 0)
	check_eq(Pools.get_pool(scene).initial_size, 0)
	ProjectSettings.set_setting("ferrokit/pools/initial_size", 10)
	Pools.unregister(scene)


func test_bad_setting_is_reported_and_left_out():
	check_eq(default_with(&"KitWorld2D", "world/solver_iterations", -3), 4)
	check_error("solver_iterations")
	check_eq(default_with(&"KitPool", "pools/initial_size", "many"), 10)
	check_error("ferrokit/pools/initial_size")


func test_each_setting_has_its_propertys_default_and_hint():
	var classes := {"world": &"KitWorld2D", "pools": &"KitPool", "sounds": &"KitSounds"}
	for setting in ProjectSettings.get_property_list():
		var section: String = setting.name.get_slice("/", 1)
		if setting.name.begins_with("ferrokit/") and section in classes:
			var property: String = setting.name.get_file()
			var default = ClassDB.class_get_property_default_value(classes[section], property)
			check_eq(ProjectSettings.get_setting(setting.name), default, setting.name)
			for declared in ClassDB.class_get_property_list(classes[section], true):
				if declared.name == property:
					check_eq(setting.hint_string, declared.hint_string, setting.name)


func test_game_without_a_debugger_has_no_agent():
	check(not EngineDebugger.has_capture(&"ferrokit"))
	check_eq(Performance.get_custom_monitor_names().size(), 0)

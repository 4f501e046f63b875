extends "support/save_case.gd"
## Nothing here preloads a resource, so one that a test lets go of is gone, as after a restart.

const Gear := preload("support/gear.gd")
const HERO := "res://save/support/hero.tres"
const MATERIAL := "res://save/support/material.tres"
const PATCHED := "res://save/support/hero_patched.tres"
const SWORD := "res://save/support/sword.tres"
const THEME := "res://save/support/theme.tres"


func after_each():
	check(not ResourceLoader.has_cached(HERO) and not ResourceLoader.has_cached(SWORD))


func test_changes_are_there_after_a_restart():
	saves.register_class(Gear, "Gear")
	for serializer in serializers():
		saves.serializer = serializer
		var hero: Gear = load(HERO)
		hero.title = "Ada"
		hero.max_health = 50
		hero.health = 40
		hero.experience = 900
		hero.any = Item.new("key")
		hero.weapon.level = 4
		hero.pouch[0].level = 7
		hero.pouch[0].any.add_point(Vector2(1, 1))
		check_ok(saves.save("a", [hero, hero.pouch[0], hero.any, hero]))
		hero = null
		check(not ResourceLoader.has_cached(HERO))

		var data: Array = saves.load("a").data
		hero = load(HERO)
		check_eq(data, [hero, hero.pouch[0], hero.any, hero])
		check_eq([hero.title, hero.health, hero.experience], ["Ada", 40, 900])
		check_eq([hero.any.title, hero.weapon.level, hero.pouch[0].level], ["key", 4, 7])
		check_eq(hero.pouch[0].any.get_point_position(1), Vector2(1, 1))
		check(hero.weapon == load(SWORD))
		data.clear()
		hero = null


func test_only_what_differs_from_the_file_is_written():
	var hero: Gear = load(HERO)
	check_eq(_written(hero), {"$Resource": HERO})
	hero.level = 9
	check_eq(_written([hero, hero]), [{"$Resource": HERO, "level": 9.0}, {"$Resource": HERO}])
	hero.level = 2
	hero.weapon.level = 8
	var sword := {"$Resource": SWORD, "level": 8.0}
	check_eq(_written(hero), {"$data": {"$Resource": HERO}, "$rest": [sword]})


func test_load_takes_back_what_was_changed_since_the_save():
	saves.register_class(Gear, "Gear")
	var hero: Gear = load(HERO)
	hero.level = 3
	saves.save("a", hero)
	hero.level = 4
	hero.title = "ghost"
	hero.weapon.level = 0
	hero.pouch[0].any.clear_points()
	check(saves.load("a").data == hero)
	check_eq([hero.level, hero.title, hero.weapon.level], [3, "hero", 3])
	check_eq(hero.pouch[0].any.point_count, 1)


func test_built_in_resource_that_the_game_has_dropped_comes_back():
	var hero: Gear = load(HERO)
	var glow: Curve = hero.pouch[0].any
	hero.pouch[0].level = 6
	saves.save("a", hero)
	hero.pouch.clear()
	hero.weapon = null
	check_ok(saves.load("a"))
	check_eq([hero.pouch[0].title, hero.pouch[0].level, hero.pouch[0].any], ["ring", 6, glow])
	check(hero.weapon == load(SWORD))
	hero.pouch[0].level = 1
	check_eq(_written(hero), {"$Resource": HERO})


func test_patch_reaches_what_the_player_has_not_changed():
	var hero: Gear = load(HERO)
	hero.level = 12
	hero.pouch[0].level = 7
	hero.pouch[0].any.add_point(Vector2(1, 1))
	saves.save("a", hero)
	saves.redirect_resource(HERO, PATCHED)
	hero = saves.load("a").data
	check_eq([hero.title, hero.level], ["champion", 12])
	check_eq([hero.pouch[0].title, hero.pouch[0].level], ["golden ring", 7])


func test_failed_load_leaves_resources_as_they_were():
	var hero: Gear = load(HERO)
	hero.level = 12
	saves.save("a", hero)
	hero.level = 13
	hero.max_health = 99
	hero.health = 80
	saves.version = 2
	saves.add_migration(1, func(_data): return null)
	check_fails(saves.load("a"), ERR_SCRIPT_FAILED)
	check_eq([hero.level, hero.health, hero.max_health], [13, 80, 99])


func test_summary_shows_its_changes_in_a_copy():
	var hero: Gear = load(HERO)
	hero.level = 12
	saves.save_with_preview("a", 1, [hero, hero.weapon], null)
	hero.level = 13
	var summary: Array = saves.slot_info("a").summary
	check_eq([summary[0].level, hero.level, summary[1]], [12, 13, hero.weapon])


func test_file_of_format_1_leaves_resources_as_they_are():
	var hero: Gear = load(HERO)
	hero.level = 12
	write_json('{"$Resource": "%s"}' % HERO)
	check_eq([saves.load("a").data, hero.level], [hero, 12])


func test_class_that_is_not_registered_keeps_what_it_exports_but_takes_no_text():
	var hero: Gear = load(HERO)
	hero.level = 12
	hero.experience = 5
	hero.pouch.append(hero.weapon)
	check_eq(_written(hero).keys(), ["$Resource", "level", "pouch"])
	hero.any = {"formula": 1}
	check_fails(saves.save("a", hero), ERR_INVALID_DATA, HERO + " needs its class to be registered")
	hero = null
	hero = saves.load("a").data
	check_eq([hero.level, hero.pouch.size(), hero.pouch[1]], [12, 2, hero.weapon])
	_write('{"$Resource": "%s", "level": 1, "title": "x"}' % HERO)
	check_fails(saves.load("a"), ERR_INVALID_DATA, "needs its class to be registered")
	check_eq(hero.level, 12)


func test_variable_that_holds_a_node_is_left_alone_unless_it_is_exported():
	saves.register_class(Gear, "Gear")
	var hero: Gear = load(HERO)
	hero.wearer = self
	check_eq(_written(hero), {"$Resource": HERO})
	check_eq(saves.load("a").data.wearer, self)
	hero.weapon.any = [self]
	check_fails(saves.save("a", hero), ERR_INVALID_DATA, "in %s, a Node cannot" % SWORD)


func test_settings_of_the_engine_are_saved():
	var theme: Theme = load(THEME)
	theme.default_font_size = 40
	theme.set_color("font_color", "Label", Color.RED)
	theme.get_stylebox("panel", "Panel").bg_color = Color.GREEN
	check_ok(saves.save("a", theme))
	theme = null
	theme = saves.load("a").data
	check_eq([theme.default_font_size, theme.get_color("font_color", "Label")], [40, Color.RED])
	check_eq(theme.get_stylebox("panel", "Panel").bg_color, Color.GREEN)


func test_setting_of_a_feature_that_the_file_has_off_is_saved():
	var material: CanvasItemMaterial = load(MATERIAL)
	material.particles_animation = true
	material.particles_anim_h_frames = 4
	check_ok(saves.save("a", material))
	material = null
	material = saves.load("a").data
	check_eq([material.particles_animation, material.particles_anim_h_frames], [true, 4])


func test_file_can_change_no_scene_and_no_script():
	_write('{"$Resource": "res://save/support/enemy.tscn", "_bundled": {}}')
	check_fails(saves.load("a"), ERR_INVALID_DATA, "cannot hold changes")
	_write('{"$Resource": "%s", "script": null, "resource_path": "", "metadata/a": 1}' % THEME)
	var theme: Theme = saves.load("a").data
	check_eq([theme.resource_path, theme.get_meta_list()], [THEME, [&"kit_unknown_fields"]])


func test_instances_that_were_loaded_past_the_cache_stay_apart():
	check_ok(saves.save("a", [4, 4].map(_own_sword)))
	check_eq(saves.load("a").data[1].level, 4)
	var swords := [4, 5].map(_own_sword)
	check_fails(saves.save("a", swords), ERR_INVALID_DATA, "different changes")
	saves.register_class(Gear, "Gear")
	check_ok(saves.save("a", swords))
	check_eq(saves.load("a").data.map(func(sword): return sword.level), [4, 5])
	check_eq(load(SWORD).level, 3)


func test_uid_works_as_a_path():
	var id := ResourceUID.create_id()
	var uid := ResourceUID.id_to_text(id)
	write_json('{"$Resource": "%s"}' % uid)
	check_fails(saves.load("a"), ERR_FILE_MISSING_DEPENDENCIES, uid)
	ResourceUID.add_id(id, "res://save/support/trap.gd")
	check_fails(saves.load("a"), ERR_INVALID_DATA, "is a script")
	ResourceUID.set_id(id, SWORD)
	check_loads(load(SWORD))
	saves.redirect_resource("res://old.tres", uid)
	write_json('{"$Resource": "res://old.tres"}')
	check_loads(load(SWORD))
	saves.redirect_resource(uid, THEME)
	write_json('{"$Resource": "%s"}' % SWORD)
	check_loads(load(THEME))
	ResourceUID.remove_id(id)


## The oracle is a list of the values at each save.
func test_random_changes_saves_and_loads_match_a_model():
	var random := RandomNumberGenerator.new()
	random.seed = int(OS.get_environment("FERROKIT_SEED"))
	var hero: Gear = load(HERO)
	var parts := [hero, hero.weapon, hero.pouch[0]]
	var state := func(): return parts.map(func(it): return [it.level, it.health, it.max_health])
	var saved := {}
	for turn in 200:
		var slot := str(random.randi_range(0, 2))
		var part: Gear = parts[random.randi_range(0, 2)]
		match random.randi_range(0, 5):
			0:
				check_ok(saves.save(slot, hero))
				saved[slot] = state.call()
			1 when slot in saved:
				check_ok(saves.load(slot))
				check_eq(state.call(), saved[slot], "turn %d" % turn)
			2, 3:
				part.level = random.randi_range(1, 3)
			_:
				part.max_health = random.randi_range(1, 3) * 5
				part.health = random.randi_range(1, 3) * 5


func _own_sword(level: int) -> Gear:
	var sword: Gear = ResourceLoader.load(SWORD, "", ResourceLoader.CACHE_MODE_IGNORE)
	sword.level = level
	sword.dice = null
	return sword


func _write(data: String):
	write_slot(('{"ferrokit": {"format": 2, "version": 1}, "data": %s}' % data).to_utf8_buffer())


func _written(data):
	check_ok(saves.save("a", data))
	return JSON.parse_string(read_slot().get_string_from_utf8()).data

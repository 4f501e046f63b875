extends "support/save_case.gd"
## Variables that are left out or renamed, and files and folders that have moved.

const Gear := preload("support/gear.gd")
const SUPPORT := "res://save/support/"


class Cached:
	extends RefCounted
	var gold := 0
	var view: Node
	var on_change := Callable()


class MoreCached:
	extends Cached
	var gems := 0


class Before:
	extends RefCounted
	var hp := 0
	var mana := 0


class After:
	extends RefCounted
	var health := 10
	var mana := 0


class Npc:
	extends Node2D
	var health := 10
	var purse: Cached


func test_skipped_variables_are_not_written_and_load_with_their_defaults():
	saves.register_class(MoreCached, "MoreCached")
	var cached := MoreCached.new()
	cached.gold = 3
	cached.gems = 4
	cached.view = self
	cached.on_change = queue_free
	check_fails(saves.save("a", cached), ERR_INVALID_DATA, '["view"]')
	saves.skip_fields(Cached, ["view", "on_change"])
	check_ok(saves.save("a", cached))
	check("view" not in read_slot().get_string_from_utf8())
	var loaded: MoreCached = saves.load("a").data
	check_eq([loaded.gold, loaded.gems, loaded.view, loaded.on_change], [3, 4, null, Callable()])


func test_skipped_variable_of_an_earlier_save_is_kept_aside():
	saves.save("a", Item.new("axe"))
	saves.skip_fields(Item, ["title"])
	var item: Item = saves.load("a").data
	check_eq([item.title, item.get_meta("kit_unknown_fields")], ["", {"title": "axe"}])


func test_skipped_variable_of_a_resource_is_neither_saved_nor_taken_back():
	var sword: Gear = ResourceLoader.load(SUPPORT + "sword.tres")
	var level := sword.level
	saves.register_class(Gear, "Gear")
	saves.skip_fields(Gear, ["level"])
	sword.level = 50
	saves.save("a", sword)
	sword.level = 60
	check_eq(saves.load("a").data.level, 60)
	var other := KitSaveSubsystem.new()
	other.directory = saves.directory
	other.register_class(Gear, "Gear")
	check_eq(other.load("a").data.level, level)


func test_capture_leaves_out_what_is_skipped():
	saves.register_class(Cached, "Cached")
	saves.skip_fields(Cached, ["view", "on_change"])
	var npc := _npc(["purse"])
	npc.purse = Cached.new()
	npc.purse.gold = 5
	npc.purse.view = npc
	var captured := Saves.capture(npc)
	check_ok(saves.save("a", captured))
	for data in [captured, saves.load("a").data]:
		check_ok(Saves.restore(npc, data))
		check_eq([npc.purse.gold, npc.purse.view], [5, null])


func test_renamed_variable_loads_through_several_renames():
	_save_before()
	saves.rename_field(After, "hp", "life")
	saves.rename_field("Hero", "life", "health")
	var hero: After = saves.load("a").data
	check_eq([hero.health, hero.mana, hero.has_meta("kit_unknown_fields")], [3, 4, false])
	saves.save("a", hero)
	check_eq(saves.load("a").data.health, 3)


func test_rename_never_replaces_a_value_that_the_file_has_too():
	_save_before()
	saves.rename_field(After, "hp", "mana")
	var hero: After = saves.load("a").data
	check_eq([hero.mana, hero.get_meta("kit_unknown_fields")], [4, {"hp": 3}])


func test_renames_in_a_circle_end():
	_save_before()
	saves.rename_field(After, "hp", "life")
	saves.rename_field(After, "life", "hp")
	check_eq(saves.load("a").data.get_meta("kit_unknown_fields"), {"hp": 3})


func test_rename_reaches_changed_resources_and_captured_nodes():
	saves.rename_field(Gear, "rank", "level")
	var text := '{"ferrokit": {"format": 2, "version": 1}, "data": {"$Resource": "%s", "rank": 7}}'
	write_slot((text % (SUPPORT + "sword.tres")).to_utf8_buffer())
	check_eq(saves.load("a").data.level, 7)
	var npc := _npc(["health"])
	saves.rename_field(Npc, "hp", "health")
	var restored := Saves.restore(npc, {"nodes": {".": {"properties": {"hp": 2}}}})
	check_eq([npc.health, restored.data], [2, PackedStringArray()])


func test_folder_is_redirected_with_or_without_its_slash():
	var curve := load(SUPPORT + "curve.tres")
	write_json('{"$Resource": "res://old/support/curve.tres"}')
	for paths in [["res://old", "res://save"], ["res://old/", "res://save/"]]:
		var patched := KitSaveSubsystem.new()
		patched.directory = saves.directory
		patched.redirect_resource("res://ol", "res://nowhere")
		patched.redirect_resource(paths[0], paths[1])
		check_eq(patched.load("a").data, curve)
	check_fails(saves.load("a"), ERR_FILE_MISSING_DEPENDENCIES)


func test_redirects_follow_each_other_and_the_innermost_counts():
	saves.redirect_resource("res://first", "res://nowhere")
	saves.redirect_resource("res://first/items", "res://second")
	saves.redirect_resource("res://second", SUPPORT)
	saves.redirect_resource("res://second/bend.tres", SUPPORT + "curve.tres")
	write_json(
		(
			'[{"$Resource": "res://first/items/bend.tres"},'
			+ '{"$Resource": "res://first/items/theme.tres"}]'
		)
	)
	check_loads([load(SUPPORT + "curve.tres"), load(SUPPORT + "theme.tres")])


func test_file_that_stayed_in_a_redirected_folder_still_loads():
	saves.redirect_resource("res://save", "res://save/support")
	write_json('[{"$Resource": "res://save/curve.tres"}, {"$Resource": "%scurve.tres"}]' % SUPPORT)
	check_loads([load(SUPPORT + "curve.tres"), load(SUPPORT + "curve.tres")])


func test_redirected_folder_leads_neither_out_of_the_project_nor_to_a_script():
	saves.redirect_resource("res://old", SUPPORT)
	for path in ["res://old/trap.gd", "res://old/../../../outside.tres"]:
		write_json('{"$Resource": "%s"}' % path)
		check_fails(saves.load("a"), ERR_INVALID_DATA)
	check(not Engine.has_meta("trap_sprung"))


func test_redirect_reaches_levels_and_worlds_for_as_long_as_its_subsystem_lives():
	var level := Node2D.new()
	var world := KitWorld2D.new()
	add_child(level)
	add_child(world)
	var sprite := KitSprite2D.new()
	sprite.texture = GradientTexture2D.new()
	sprite.texture.take_over_path("res://old/coin.tres")
	world.spawn([sprite])
	var entities := world.to_data()
	sprite.texture.take_over_path(SUPPORT + "coin.tres")
	var nodes := {
		"nodes": {"Enemy": {"scene": "res://old/enemy.tscn"}},
		"resources": {"res://old/sword.tres": {"level": 9}},
	}
	var sword: Gear = ResourceLoader.load(SUPPORT + "sword.tres")
	saves.redirect_resource("res://old", SUPPORT)
	check_eq(Saves.restore(level, nodes).data, PackedStringArray())
	check_eq([level.get_node("Enemy").scene_file_path, sword.level], [SUPPORT + "enemy.tscn", 9])
	check_eq(world.from_data(entities).message, "")
	var entity: KitEntity = world.query([KitSprite2D]).entities()[0]
	check_eq(entity.get_component(KitSprite2D).texture, sprite.texture)
	saves = null
	check_fails(Saves.restore(level, nodes), ERR_FILE_MISSING_DEPENDENCIES)


func test_mistakes_are_reported():
	saves.skip_fields(Item, ["titel"])
	saves.skip_fields(null, [])
	saves.rename_field(After, "health", "hp")
	saves.rename_field("Nobody", "a", "b")
	saves.on_missing(Callable())
	saves.add_importer(Callable())
	check_errors(
		[
			'no variable "titel"',
			"script is null",
			'still has a variable "health"',
			"neither a script",
			"handler cannot be called",
			"importer cannot be called",
		]
	)


func _save_before():
	var earlier := KitSaveSubsystem.new()
	earlier.directory = saves.directory
	earlier.register_class(Before, "Hero")
	var hero := Before.new()
	hero.hp = 3
	hero.mana = 4
	check_ok(earlier.save("a", hero))
	saves.register_class(After, "Hero")


func _npc(properties: PackedStringArray) -> Npc:
	var npc := Npc.new()
	var persist := KitPersist.new()
	persist.properties = properties
	npc.add_child(persist)
	add_child(npc)
	return npc

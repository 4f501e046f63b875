@tool
extends "editor_case.gd"

const Armour := preload("fixtures/armour.gd")


func panels() -> Array[Node]:
	return find_tools(EditorInterface.get_inspector(), "inspector/component_panel.gd")


func menu_of_panel(index: int) -> PopupMenu:
	return panels()[index]._menu.get_popup()


func classes() -> Array:
	return entity.components.map(func(it): return it.get_class())


func test_menu_offers_built_in_and_script_components():
	var items := items_of(add_menu())
	for offered in ["KitRigidBody2D", "KitChainCollider2D", "KitPinJoint2D", "steel_armour.gd"]:
		check(items.get(offered, false), offered)
	for hidden in [
		"KitCollider2D", "KitTransform2D", "KitTileMapBody2D", "KitNodeBody2D", "game.gd"
	]:
		check(hidden not in items, hidden)


func test_only_repeatable_components_are_offered_twice():
	for item in ["KitRigidBody2D", "KitBoxCollider2D", "armour.gd"]:
		await choose(add_menu(), item)
	var items := items_of(add_menu())
	check_eq(
		[items.KitRigidBody2D, items.KitBoxCollider2D, items["armour.gd"]], [false, true, false]
	)


func test_adding_can_be_undone():
	await choose(add_menu(), "KitCircleCollider2D")
	check_eq(classes(), ["KitCircleCollider2D"])
	check_eq(panels().size(), 1)
	await undo()
	check_eq(classes(), [])
	check(await until(func(): return panels().is_empty()))


func test_panel_has_the_declared_range_unit_and_help():
	await choose(add_menu(), "KitCircleCollider2D")
	var circle := entity.components[0]
	var row := row_of(circle, &"radius")
	var slider = find_in(row, "EditorSpinSlider")[0]
	check_eq(slider.suffix.strip_edges(), "px")
	check_near(slider.min_value, 0.001, 1e-6)
	check_eq(row.tooltip_text, "property|KitCircleCollider2D|radius")
	await pause(0.9)
	slider.value = 25.0
	check_near(circle.radius, 25.0, 1e-4)
	await undo()
	check_eq(circle.radius, 10.0)


func test_enums_have_short_labels():
	await choose(add_menu(), "KitCharacter2D")
	var label_of := func(object, property):
		return find_in(row_of(object, property), "OptionButton")[0].text
	check_eq(label_of.call(entity.components[0], &"motion_mode"), "Grounded")
	check_eq(label_of.call(entity, &"sync_mode"), "Node Follows Entity")


func test_script_without_a_class_name_is_titled_by_its_file():
	await choose(add_menu(), "armour.gd")
	var titles := func(): return find_in(panels()[0], "Button").map(func(it): return it.text)
	check(await until(func(): return "armour.gd" in titles.call()), str(titles.call()))


func test_panels_move_and_remove_components():
	await give([KitSprite2D.new(), KitMotion2D.new(), KitBoxCollider2D.new()])
	await until(func(): return panels().size() == 3)
	check(not items_of(menu_of_panel(0))["Move Up"])
	await choose(menu_of_panel(0), "Move Down")
	check_eq(classes(), ["KitMotion2D", "KitSprite2D", "KitBoxCollider2D"])
	await choose(menu_of_panel(2), "Remove Component")
	check_eq(classes(), ["KitMotion2D", "KitSprite2D"])


func test_scene_file_keeps_components_and_no_preview():
	await choose(add_menu(), "KitBoxCollider2D")
	await choose(add_menu(), "armour.gd")
	row_of(entity.components[1], &"thickness").emit_changed(&"thickness", 7)
	await frames(3)
	EditorInterface.save_scene_as(scene.scene_file_path, false)
	var text := FileAccess.get_file_as_string(scene.scene_file_path)
	check("thickness = 7" in text and "KitBoxCollider2D" in text, text)
	check_eq(text.count("[node "), 2, text)


func test_data_is_added_edited_and_saved_with_the_scene():
	await choose(add_menu(), "stamina.gd")
	check(not items_of(add_menu())["stamina.gd"], "it is offered once")
	var row := row_of(entity.components[0], &"reserve")
	check_eq(find_in(row, "EditorSpinSlider")[0].max_value, 10.0)
	row.emit_changed(&"reserve", 7.5)
	await frames(3)
	EditorInterface.save_scene_as(scene.scene_file_path, false)
	var text := FileAccess.get_file_as_string(scene.scene_file_path)
	check("reserve = 7.5" in text and 'type="KitData"' in text, text)


func test_new_data_script_has_nothing_that_a_world_would_refuse():
	await choose(add_menu(), "New Data Script...")
	var dialog = find_in(EditorInterface.get_inspector(), "ScriptCreateDialog")[0]
	dialog.get_ok_button().pressed.emit()
	await frames(4)
	var script: Script = entity.components[0].get_script()
	check_eq(script.get_instance_base_type(), &"KitData")
	check_eq(KitWorld2D._check_data_script(script), "")


func test_new_script_is_added_and_opened():
	await choose(add_menu(), "New Behaviour Script...")
	var dialog = find_in(EditorInterface.get_inspector(), "ScriptCreateDialog")[0]
	dialog.get_ok_button().pressed.emit()
	await frames(4)
	var script: Script = entity.components[0].get_script()
	check_eq(script.resource_path, "res://new_behaviour.gd")
	check_eq(script.get_instance_base_type(), &"KitBehaviour")
	check_eq(EditorInterface.get_script_editor().get_current_script(), script)
	check_eq(EditorInterface.get_inspector().get_edited_object(), entity)


## The project's settings give 6, and Ferrokit's own default is 4.
func test_scene_keeps_a_value_that_differs_only_from_the_projects_default():
	check_eq(scene.solver_iterations, 6)
	await edit(scene, &"solver_iterations", 4)
	EditorInterface.save_scene_as(scene.scene_file_path, false)
	check("solver_iterations = 4" in FileAccess.get_file_as_string(scene.scene_file_path))


func test_prefab_has_the_menu_too():
	var prefab := KitPrefab.new()
	EditorInterface.edit_resource(prefab)
	await frames(4)
	await choose(add_menu(), "KitTransform2D")
	check_eq(prefab.components.size(), 1)
	check(row_of(prefab.components[0], &"scale") != null)


func test_other_is_picked_saved_and_stays_with_its_joint():
	const SECOND := &"components/KitPinJoint2D/1/other"
	const FIRST := &"components/KitPinJoint2D/other"
	add_to(scene, KitEntity2D.new()).name = "Hook"
	await give([KitPinJoint2D.new(), KitPinJoint2D.new()])
	await until(func(): return panels().size() == 2)
	await pause(0.9)
	row_of(entity, SECOND).emit_changed(SECOND, ^"../Hook")
	await pause(0.9)
	EditorInterface.save_scene_as(scene.scene_file_path, false)
	var text := FileAccess.get_file_as_string(scene.scene_file_path)
	check('%s = NodePath("../Hook")' % SECOND in text and text.count("components/") == 1, text)
	await choose(menu_of_panel(0), "Remove Component")
	check_eq([entity.get(FIRST), entity.get(SECOND)], [^"../Hook", null])
	await undo()
	check_eq([entity.get(FIRST), entity.get(SECOND)], [^"", ^"../Hook"])


func test_a_field_is_keyed_and_its_animation_plays():
	await give([KitCircleCollider2D.new(), KitCircleCollider2D.new()])
	var circle := entity.components[1]
	await until(func(): return row_of(circle, &"radius") != null)
	check(not row_of(circle, &"radius").keying)
	var player: AnimationPlayer = add_to(scene, AnimationPlayer.new())
	var animation := Animation.new()
	player.add_animation_library(&"", AnimationLibrary.new())
	player.get_animation_library(&"").add_animation(&"grow", animation)
	EditorInterface.get_editor_settings().set(&"editors/animation/confirm_insert_track", false)
	await select(player)
	await select(entity)
	for fold in 2:
		panels()[1]._picker.resource_selected.emit(circle, false)
		await frames(2)
	check(row_of(circle, &"radius").keying, "it has a key button")
	row_of(circle, &"radius").emit_signal(&"property_keyed", &"radius", false)
	await frames(4)
	check_eq(animation.track_get_path(0), ^"Entity:components/KitCircleCollider2D/1/radius")
	animation.track_insert_key(0, 1.0, 30.0)
	player.assigned_animation = &"grow"
	player.seek(0.5, true)
	await frames(2)
	check_eq([entity.components[0].radius, circle.radius], [10.0, 20.0])
	check_near(find_in(entity, "Polygon2D")[1].polygon[0].length(), 20.0, 1e-3)


## A headless editor's docks are narrower than the default.
func test_no_label_of_any_built_in_component_is_cut_off():
	EditorInterface.get_inspector().custom_minimum_size.x = 260.0
	var components: Array[Resource] = []
	components.assign(KitWorld2D._list_component_classes().keys().map(ClassDB.instantiate))
	await give(components)
	await until(func(): return panels().size() == components.size())
	for section in find_in(EditorInterface.get_inspector(), "EditorInspectorSection"):
		section.unfold()
	await frames(8)
	var count := 0
	for panel in panels():
		for row in find_in(panel, "EditorProperty").filter(func(it): return it.draw_label):
			var font: Font = row.get_theme_font(&"font", &"Tree")
			var size: int = row.get_theme_font_size(&"font_size", &"Tree")
			var room: float = row.size.x
			for value in row.get_children():
				if value is Control and value.visible and value.position.y == 0.0:
					room = minf(room, value.position.x if value.position.x > 1.0 else INF)
			count += 1
			check(font.get_string_size(row.label, 0, -1, size).x + 8 <= room, row.label)
	check(count > 200)

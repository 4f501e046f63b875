@tool
extends "editor_case.gd"


func send(event: InputEventMouse, point: Vector2, shift := Vector2.ZERO):
	event.position = entity.get_viewport_transform() * entity.to_global(point) + shift
	find_in(EditorInterface.get_editor_main_screen(), "CanvasItemEditorViewport")[0].gui_input.emit(
		event
	)
	await frames(2)


func button(point: Vector2, pressed: bool, index := MOUSE_BUTTON_LEFT, shift := Vector2.ZERO):
	var event := InputEventMouseButton.new()
	event.button_index = index
	event.pressed = pressed
	await send(event, point, shift)


## Both points are in the entity's space. The shift is on the screen.
func drag(from: Vector2, to: Vector2, alt := false, shift := Vector2.ZERO):
	await button(from, true, MOUSE_BUTTON_LEFT, shift)
	var motion := InputEventMouseMotion.new()
	motion.alt_pressed = alt
	await send(motion, to, shift)
	await button(to, false, MOUSE_BUTTON_LEFT, shift)


func circle(radius: float) -> KitCircleCollider2D:
	var made := KitCircleCollider2D.new()
	made.radius = radius
	return made


func test_preview_follows_the_sprite_and_the_prefab():
	var sprite := KitSprite2D.new()
	sprite.texture = PlaceholderTexture2D.new()
	sprite.hframes = 4
	sprite.frame = 6
	var prefab := KitPrefab.new()
	prefab.components = [sprite]
	await edit(entity, &"prefab", prefab)
	check_eq(find_in(entity, "Sprite2D")[0].frame, 2)
	sprite.offset = Vector2(3, 4)
	sprite.scale = Vector2(2, 0.5)
	await frames(2)
	check_eq(find_in(entity, "Sprite2D")[0].position, Vector2(3, 4))
	check_eq(find_in(entity, "Sprite2D")[0].scale, Vector2(2, 0.5))
	await give([circle(30)], prefab)
	check_eq(find_in(entity, "Sprite2D").size(), 0)
	check_near(find_in(entity, "Polygon2D")[0].polygon[0].length(), 30.0, 1e-3)
	check_eq(entity.get_child_count(), 0)


func test_preview_shows_a_frame_of_the_animation_and_an_upright_bar_and_a_label():
	var sprite := KitSprite2D.new()
	sprite.sprite_frames = SpriteFrames.new()
	sprite.sprite_frames.add_animation(&"walk")
	for frame in 2:
		sprite.sprite_frames.add_frame(&"walk", PlaceholderTexture2D.new())
	sprite.animation = &"walk"
	sprite.frame = 1
	var bar := KitProgressBar2D.new()
	bar.offset = Vector2(0, -20)
	var label := KitLabel2D.new()
	label.text = "Goblin"
	entity.transform = Transform2D(1.0, Vector2(2, 2), 0.0, Vector2(90, 40))
	await give([sprite, bar, label])
	var shown: Sprite2D = find_in(entity, "Sprite2D")[0]
	check_eq(shown.texture, sprite.sprite_frames.get_frame_texture(&"walk", 1))
	var drawn := find_tools(entity, "view/looks.gd")
	check_eq(drawn.size(), 2)
	check(drawn[0].drawn_transform().is_equal_approx(Transform2D(0.0, Vector2(90, 20))))
	check(drawn[1].drawn_transform().is_equal_approx(entity.global_transform))


func test_radius_is_dragged_on_a_turned_and_scaled_entity_and_undone():
	entity.transform = Transform2D(0.7, Vector2(2, 2), 0.0, Vector2(90, 40))
	await give([circle(30)])
	await drag(Vector2(30, 0), Vector2(45, 3))
	check_eq(entity.components[0].radius, 45.0)
	await undo()
	check_eq(entity.components[0].radius, 30.0)


func test_box_grows_from_its_far_side_or_with_alt_from_its_centre():
	var box := KitBoxCollider2D.new()
	box.size = Vector2(100, 100)
	await give([box])
	await drag(Vector2(50, 0), Vector2(70, 9))
	check_eq([box.size, box.offset], [Vector2(120, 100), Vector2(10, 0)])
	await undo()
	await drag(Vector2(-50, 50), Vector2(-60, 70), true)
	check_eq([box.size, box.offset], [Vector2(120, 140), Vector2.ZERO])
	await drag(Vector2(60, 0), Vector2(-500, 0), true)
	check_eq(box.size, Vector2(0.5, 140))


func test_capsule_and_hit_circle_are_dragged():
	var capsule := KitCapsuleCollider2D.new()
	capsule.height = 120
	var motion := KitMotion2D.new()
	motion.hit_radius = 80
	await give([capsule, motion])
	await drag(Vector2(0, -60), Vector2(0, -75))
	await drag(Vector2(80, 0), Vector2(64, 0))
	check_eq([capsule.height, motion.hit_radius], [150.0, 64.0])


func test_offset_has_a_handle_beside_the_origin():
	await give([circle(60)])
	await drag(Vector2.ZERO, Vector2(12, -5), false, Vector2(-18, -18))
	check_eq([entity.components[0].offset, entity.position], [Vector2(12, -5), Vector2.ZERO])


func test_offset_handle_makes_way_for_a_corner():
	var box := KitBoxCollider2D.new()
	box.size = Vector2(36, 36)
	await give([box])
	await drag(Vector2.ZERO, Vector2(5, 0), false, Vector2(-37, -37))
	check_eq([box.size, box.offset], [Vector2(36, 36), Vector2(5, 0)])


func test_right_click_cancels_a_drag():
	await give([circle(30)])
	await button(Vector2(30, 0), true)
	await send(InputEventMouseMotion.new(), Vector2(50, 0))
	check_eq(entity.components[0].radius, 50.0)
	await button(Vector2(50, 0), true, MOUSE_BUTTON_RIGHT)
	check_eq(entity.components[0].radius, 30.0)


func test_polygon_points_are_added_moved_and_removed_but_never_crossed():
	var corners: PackedVector2Array = [Vector2(0, -100), Vector2(100, 100), Vector2(-100, 100)]
	var polygon := KitPolygonCollider2D.new()
	polygon.points = corners
	await give([polygon])
	await drag(Vector2(0, 100), Vector2(0, 150))
	await drag(Vector2(0, 150), Vector2(10, 160))
	check_eq(polygon.points[2], Vector2(10, 160))
	await drag(Vector2(10, 160), Vector2(300, -50))
	check_eq(polygon.points[2], Vector2(10, 160))
	await button(Vector2(10, 160), true, MOUSE_BUTTON_RIGHT)
	check_eq(polygon.points, corners)
	await button(corners[0], true, MOUSE_BUTTON_RIGHT)
	check_eq(polygon.points, corners)


func test_click_on_a_shape_selects_its_entity():
	await give([circle(100)])
	EditorInterface.get_selection().clear()
	await frames(3)
	await button(Vector2(50, 50), true)
	await button(Vector2(50, 50), false)
	check_eq(EditorInterface.get_selection().get_selected_nodes(), [entity] as Array[Node])


func test_component_of_another_scene_has_no_handles():
	var original := KitEntity2D.new()
	original.components = [circle(30)]
	var path := save(original, "res://ball.tscn")
	entity = add_to(scene, load(path).instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE))
	await select(entity)
	await drag(Vector2(30, 0), Vector2(45, 0))
	check_eq(entity.components[0].radius, 30.0)


func test_preview_comes_and_goes_with_the_node_and_the_plugin():
	await give([circle(30)])
	scene.remove_child(entity)
	add_to(scene, entity)
	await frames(3)
	check_eq(find_in(entity, "Polygon2D").size(), 1)
	for enabled in [false, true]:
		EditorInterface.set_plugin_enabled("ferrokit", enabled)
		await frames(3)
		check_eq(find_in(entity, "Polygon2D").size(), int(enabled))


func test_preview_shows_a_prefabs_children_and_draws_colliders_over_sprites():
	var place := KitTransform2D.new()
	place.position = Vector2(30, 0)
	var sprite := KitSprite2D.new()
	sprite.z_index = 100
	var child := KitPrefab.new()
	child.components = [place, sprite]
	var prefab := KitPrefab.new()
	prefab.components = [circle(30)]
	prefab.children = [child]
	entity.rotation = PI / 2
	await edit(entity, &"prefab", prefab)
	check_near(find_in(entity, "Sprite2D")[0].global_position, Vector2(0, 30), 1e-3)
	place.position.x = 50.0
	await frames(2)
	check_near(find_in(entity, "Sprite2D")[0].global_position, Vector2(0, 50), 1e-3)
	var lines: Node2D = find_tools(entity, "view/preview.gd")[0]._lines
	check(lines.z_index > sprite.z_index and not lines.z_as_relative)

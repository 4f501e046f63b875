extends "studio.gd"
## Flashes, custom data, edited resources, draw calls, and what is off the screen.

const MIDDLE := Vector2i(128, 128)


func put(world: KitWorld2D, look: Dictionary, at := Vector2(MIDDLE)) -> KitSprite2D:
	return world.spawn([make(KitSprite2D, look)], at).get_component(KitSprite2D)


func test_flash_paints_the_shape_with_any_material_and_passes() -> void:
	var image := plain(Color.BLUE).get_image()
	image.fill_rect(Rect2i(0, 0, 4, 16), Color.TRANSPARENT)
	var texture := ImageTexture.create_from_image(image)
	var own := shaded("void fragment() { COLOR = texture(TEXTURE, UV); }")
	var unreadable := shaded("#define F void fragment()\nF {}")
	for material in [null, CanvasItemMaterial.new(), own, unreadable]:
		var world := new_world()
		put(world, {texture = texture, material = material}).flash(Color.YELLOW, 0.5)
		var picture := await picture_of(world)
		check_color(picture, MIDDLE, Color.YELLOW, "the flash")
		check(picture.get_pixel(121, 128).a == 0.0, "the clear part stays clear")
		world.step(0.5)
		check_color(await picture_of(world), MIDDLE, Color.BLUE, "after the flash")


func test_query_flashes_only_the_sprites_that_it_matches() -> void:
	var world := new_world()
	for x in [60, 200]:
		put(world, {texture = plain(Color.BLUE)}, Vector2(x, 128))
	world.spawn([], Vector2(60, 128))
	world.query([KitTransform2D]).within(Vector2(60, 128), 50.0).flash(Color.YELLOW, 1.0)
	var picture := await picture_of(world)
	check_color(picture, Vector2i(60, 128), Color.YELLOW, "in range")
	check_color(picture, Vector2i(200, 128), Color.BLUE, "out of range")


func test_frames_flashes_and_custom_data_take_one_draw_call() -> void:
	var code := "varying vec4 data; void vertex() { data = INSTANCE_CUSTOM; }"
	var material := shaded(code + "void fragment() { COLOR = vec4(data.rg, data.b - 5000.0, 1); }")
	var world := new_world()
	var look := {texture = plain(Color.WHITE), hframes = 4, material = material}
	for index in 200:
		var own := {frame = index % 4, custom_data = Color(index / 200.0, 1.0, 5000.5)}
		var sprite := put(world, look.merged(own), Vector2(20 + index, 128))
		if index % 9 == 0 and index < 190:
			sprite.flash(Color.WHITE, 1.0)
	check_color(await picture_of(world), Vector2i(219, 128), Color(1.0, 1.0, 0.5), "custom data")
	check(await draw_calls(world) == 1, "one draw call")


func test_y_sorted_crowd_of_eight_textures_takes_one_draw_call() -> void:
	var world := new_world()
	world.y_sort_enabled = true
	var textures := range(8).map(func(it): return plain(Color(it / 8.0, 0, 0)))
	for index in 400:
		put(world, {texture = textures[index % 8]}, Vector2(index * 7 % 50, index * 13 % 256))
	check(await draw_calls(world) == 1, "one draw call")


func test_overlapping_sprites_keep_their_order_when_a_third_goes() -> void:
	var world := new_world()
	var added := {texture = plain(Color.RED), material = CanvasItemMaterial.new()}
	var third := put(world, added, Vector2(20, 20))
	put(world, {texture = plain(Color.BLUE)})
	put(world, added)
	check_color(await picture_of(world), MIDDLE, Color.RED, "before")
	third.entity.despawn()
	check_color(await picture_of(world), MIDDLE, Color.RED, "after")


func test_still_sprite_follows_its_material_and_its_frames() -> void:
	var world := new_world()
	var material := shaded("uniform vec4 tone; void fragment() { COLOR = tone; }")
	var sprite := put(world, {texture = plain(Color.WHITE), material = material})
	for tone: Color in [Color.RED, Color.GREEN]:
		material.set_shader_parameter(&"tone", tone)
		check_color(await picture_of(world), MIDDLE, tone, "a uniform")
	material.shader.code = material.shader.code.replace("= tone", "= tone.rbga")
	check_color(await picture_of(world), MIDDLE, Color.BLUE, "edited code")
	material.shader = null
	check_color(await picture_of(world), MIDDLE, Color.WHITE, "no shader")
	sprite.sprite_frames = SpriteFrames.new()
	check(not (await picture_of(world)).get_used_rect().has_area(), "no frames")
	sprite.sprite_frames.add_frame(&"default", plain(Color.CYAN))
	check_color(await picture_of(world), MIDDLE, Color.CYAN, "a new frame")


func test_only_what_some_viewport_sees_is_sent_however_its_camera_moves() -> void:
	var world := new_world()
	var places := PackedVector2Array()
	for index in 10000:
		places.append(Vector2(index % 100, floori(index / 100.0)) * 64)
	world.spawn_batch([make(KitSprite2D, {texture = plain(Color.RED)})], places)
	var camera := Camera2D.new()
	world.add_child(camera)
	var sent := await count_of(world, Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME)
	check(sent > 0 and sent < 100, "%d triangles" % sent)

	# This runs after every node has processed.
	camera.set_deferred(&"position", Vector2(3200, 3200))
	check_color(await picture_of(world), MIDDLE, Color.RED, "after a jump")
	camera.zoom = Vector2.ONE / 8.0
	check_color(await picture_of(world), Vector2i(8, 8), Color.RED, "after a zoom")
	camera.ignore_rotation = false
	camera.rotation = PI / 4
	var corner := (await picture_of(world)).get_region(Rect2i(0, 0, 12, 12))
	check(corner.get_used_rect().has_area(), "after a turn")

	var second := new_viewport()
	second.world_2d = world.get_world_2d()
	second.canvas_transform = Transform2D(0.0, Vector2(MIDDLE) - Vector2(6400 - 64, 0))
	check_color(await picture_of(second), MIDDLE, Color.RED, "in a second viewport")


func test_world_in_a_canvas_layer_is_seen_through_that() -> void:
	var layer: CanvasLayer = make(CanvasLayer, {offset = Vector2(-5000, 0)})
	var world := KitWorld2D.new()
	layer.add_child(world)
	new_viewport(layer).canvas_transform = Transform2D(0.0, Vector2(0, 9000))
	put(world, {texture = plain(Color.RED)}, Vector2(5128, 128))
	check_color(await picture_of(world), MIDDLE, Color.RED, "the sprite")

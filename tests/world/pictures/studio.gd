extends SceneTree
## Base of the scripts that draw pictures, which needs a real renderer. Each runs its `test_*`
## methods, prints a line with "FAILED" for each check that fails, and ends with "N checks".

const SIZE := Vector2i(256, 256)

var _checks := 0


func _initialize() -> void:
	await process_frame
	for method in get_method_list():
		if method.name.begins_with("test_"):
			await call(method.name)
			for viewport in root.get_children().filter(func(it): return it is SubViewport):
				viewport.free()
	print("%d checks" % _checks)
	quit()


func check(condition: bool, what: String) -> void:
	_checks += 1
	if not condition:
		print("FAILED: ", what)


func check_color(picture: Image, at: Vector2i, expected: Color, what: String) -> void:
	var found := picture.get_pixelv(at)
	check(gap(found, expected) < 0.03, "%s: %s, not %s" % [what, found, expected])


## Rounding may move an edge over the centres of a few pixels.
func check_alike(ours: Image, theirs: Image, what: String, allowed := 0) -> void:
	var differing := 0
	var drawn := 0
	for y in SIZE.y:
		for x in SIZE.x:
			var expected := theirs.get_pixel(x, y)
			drawn += int(expected.a > 0.0)
			differing += int(gap(ours.get_pixel(x, y), expected) > 0.04)
	check(drawn > 50 and differing <= allowed, "%s: %d of %d differ" % [what, differing, drawn])
	var folder := OS.get_environment("FERROKIT_PICTURES")
	if folder and differing > allowed:
		ours.save_png(folder.path_join(what.validate_filename() + " ours.png"))
		theirs.save_png(folder.path_join(what.validate_filename() + " theirs.png"))


func gap(a: Color, b: Color) -> float:
	var apart := Vector4(a.r - b.r, a.g - b.g, a.b - b.b, a.a - b.a).abs()
	return apart[apart.max_axis_index()] / maxf(1.0, maxf(b.r, maxf(b.g, b.b)))


func make(type, properties := {}):
	var made = type.new()
	for property in properties:
		made.set(property, properties[property])
	return made


func new_viewport(content: Node = null) -> SubViewport:
	var viewport: SubViewport = make(SubViewport, {size = SIZE, transparent_bg = true})
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	if content:
		viewport.add_child(content)
	root.add_child(viewport)
	return viewport


func new_world() -> KitWorld2D:
	var world: KitWorld2D = make(KitWorld2D, {auto_step = false})
	new_viewport(world)
	return world


## The very next frame, so that a picture that lags fails.
func picture_of(node: Node) -> Image:
	await process_frame
	await RenderingServer.frame_post_draw
	return node.get_viewport().get_texture().get_image()


## The draw calls or the primitives of the last frame.
func count_of(node: Node, what: Viewport.RenderInfo) -> int:
	for frame in 2:
		await picture_of(node)
	return node.get_viewport().get_render_info(Viewport.RENDER_INFO_TYPE_CANVAS, what)


func draw_calls(node: Node) -> int:
	return await count_of(node, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME)


func plain(color: Color, size := Vector2i(16, 16)) -> ImageTexture:
	var image := Image.create(size.x, size.y, false, Image.FORMAT_RGBA8)
	image.fill(color)
	return ImageTexture.create_from_image(image)


func shaded(code: String) -> ShaderMaterial:
	return make(
		ShaderMaterial, {shader = make(Shader, {code = "shader_type canvas_item;\n" + code})}
	)

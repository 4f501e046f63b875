extends SceneTree
## Draws the same sprites as entities and as Sprite2D nodes, and prints in how many pixels the two
## pictures differ. Then it measures outlines and interpolation. It needs a real renderer.

const SIZE := Vector2i(256, 256)

var _sheet := _texture(Vector2i(32, 16), 1)
var _other := _texture(Vector2i(16, 16), 2)


func _initialize():
	var atlas := AtlasTexture.new()
	atlas.atlas = _sheet
	atlas.region = Rect2(8, 4, 16, 8)
	var trimmed: AtlasTexture = atlas.duplicate()
	trimmed.margin = Rect2(2, 0, 6, 4)
	var additive := CanvasItemMaterial.new()
	additive.blend_mode = CanvasItemMaterial.BLEND_MODE_ADD
	var looks := [
		{texture = _sheet},
		{texture = _sheet, hframes = 4, vframes = 2, frame = 6, scale = Vector2(3, 3)},
		{texture = _sheet, modulate = Color(1, 0.5, 0.25), flip_h = true, offset = Vector2(4, 2)},
		{texture = _sheet, rotation = PI / 2, scale = Vector2(-1, 2), flip_v = true},
		{texture = atlas, hframes = 2, frame = 1},
		{texture = trimmed},
		{texture = _sheet, hframes = 2, frame = 1, material = additive},
		{texture = _other, visible = false},
		{texture = _other, z_index = 1, position = Vector2(40, 200)},
		{texture = _sheet, position = Vector2(44, 204)},
	]
	await _compare("looks", looks, false)
	var crowd := []
	for i in 40:
		var position := Vector2(100 + i * 7 % 40, 60 + i * 13 % 41)
		crowd.append({texture = [_sheet, _other][i % 2], position = position, is_node = i % 9 == 0})
	await _compare("y-sort", crowd, true)
	await _outline()
	await _edit_texture()
	await _interpolate()
	quit()


func _texture(size: Vector2i, seed_value: int) -> ImageTexture:
	seed(seed_value)
	var image := Image.create(size.x, size.y, false, Image.FORMAT_RGBA8)
	for i in size.x * size.y:
		image.set_pixel(i % size.x, floori(float(i) / size.x), Color(randf(), randf(), randf()))
	return ImageTexture.create_from_image(image)


func _compare(title: String, looks: Array, is_sorted: bool):
	var pictures := []
	for parent: Node2D in [KitWorld2D.new(), Node2D.new()]:
		parent.y_sort_enabled = is_sorted
		var viewport := _show(parent)
		for i in looks.size():
			var place := {position = Vector2(40 + i % 4 * 56, 40 + (i >> 2) * 56)}
			_add(parent, looks[i].merged(place))
		for frame in 3:
			await RenderingServer.frame_post_draw
		pictures.append(viewport.get_texture().get_image())
		viewport.free()
	var drawn := 0
	var different := 0
	for y in SIZE.y:
		for x in SIZE.x:
			var gap: Color = pictures[0].get_pixel(x, y) - pictures[1].get_pixel(x, y)
			drawn += int(pictures[1].get_pixel(x, y).a > 0.0)
			different += int(Vector4(gap.r, gap.g, gap.b, gap.a).length() > 0.02)
	print("%s: %d differ, %s" % [title, different, "drawn" if drawn > 1000 else "blank"])


## Prints the area that a box's outline covers, with debug_draw off, on and off again.
func _outline():
	var world := KitWorld2D.new()
	var viewport := _show(world)
	var box := KitBoxCollider2D.new()
	box.size = Vector2(40, 20)
	world.spawn([box], Vector2(100.5, 50.5))
	var areas := []
	for is_on in [false, true, false]:
		world.debug_draw = is_on
		for frame in 2:
			await RenderingServer.frame_post_draw
		areas.append(viewport.get_texture().get_image().get_used_rect().size)
	print("outlines: ", areas)
	viewport.free()


## Prints the area that a still sprite covers, before and after its atlas region is changed.
func _edit_texture():
	var world := KitWorld2D.new()
	var viewport := _show(world)
	var atlas := AtlasTexture.new()
	atlas.atlas = _sheet
	_add(world, {texture = atlas, position = Vector2(100, 100)})
	var areas := []
	for width in [8, 16]:
		atlas.region = Rect2(0, 0, width, 4)
		for frame in 4:
			await RenderingServer.frame_post_draw
		areas.append(viewport.get_texture().get_image().get_used_rect().size)
	print("regions: ", areas)
	viewport.free()


## Prints how far a sprite and a following node move in each frame, at four frames to a tick.
func _interpolate():
	physics_interpolation = true
	Engine.physics_ticks_per_second = 15
	var motion := KitMotion2D.new()
	motion.velocity = Vector2(240, 0)
	var sprite := KitSprite2D.new()
	sprite.texture = _other
	for title in ["sprite", "node"]:
		var world := KitWorld2D.new()
		var node := KitEntity2D.new()
		node.position = Vector2(20, 20)
		node.components.assign([motion, sprite] if title == "sprite" else [motion])
		if title == "node":
			_add(node, {texture = _other})
		world.add_child(node)
		var viewport := _show(world)
		var places := []
		for frame in 20:
			await RenderingServer.frame_post_draw
			places.append(viewport.get_texture().get_image().get_used_rect().position.x)
		print(
			"%s moves: %s" % [title, range(14, 20).map(func(i): return places[i] - places[i - 1])]
		)
		viewport.free()


func _show(parent: Node2D) -> SubViewport:
	var viewport := SubViewport.new()
	viewport.size = SIZE
	viewport.transparent_bg = true
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	parent.texture_filter = CanvasItem.TEXTURE_FILTER_NEAREST
	viewport.add_child(parent)
	root.add_child(viewport)
	return viewport


func _add(parent: Node2D, look: Dictionary):
	var targets := []
	if parent is KitWorld2D and not look.get("is_node"):
		var entity: KitEntity = parent.spawn([KitSprite2D.new()])
		targets = [entity.transform, entity.get_component(KitSprite2D)]
	else:
		targets = [Sprite2D.new()]
		parent.add_child(targets[0])
	for property in look:
		targets[0 if property in targets[0] else -1].set(property, look[property])

extends "studio.gd"
## Draws random scenes twice, as entities and as Sprite2D nodes. FERROKIT_SEED picks other ones.

const SCENES := 16
const SHADERS := [
	"uniform float shift; void vertex() { VERTEX.x += shift + VERTEX.y * 0.1; }",
	"void fragment() { COLOR.rg = (UV - REGION_RECT.xy) / abs(REGION_RECT.zw); }",
	"uniform float shift; void fragment() { COLOR = texture(TEXTURE, UV + shift * 0.1); }",
	"render_mode world_vertex_coords, unshaded; void vertex() { VERTEX.y += 1.0; }",
	"void fragment() { NORMAL_MAP = vec3(UV, 1.0); }",
	"// Only the renderer can read this one.\n#define F void fragment()\nF { COLOR.b = 1.0; }",
]

var _dice := RandomNumberGenerator.new()


class Stripes:
	extends Texture2D

	func _get_width() -> int:
		return 24

	func _get_height() -> int:
		return 12

	func _draw_rect_region(
		item: RID, rect: Rect2, _source: Rect2, color: Color, _t: bool, _c: bool
	):
		RenderingServer.canvas_item_add_rect(item, Rect2(rect.position, rect.size.abs() / 2), color)


func test_random_scenes() -> void:
	var first := OS.get_environment("FERROKIT_SEED").to_int() * SCENES
	for number in range(first, first + SCENES):
		var pictures: Array[Image] = []
		for holder: Node2D in [KitWorld2D.new(), Node2D.new()]:
			_dice.seed = hash(number)
			var viewport := _build(holder)
			# Tiles are drawn a frame late.
			await picture_of(holder)
			pictures.append(await picture_of(holder))
			viewport.free()
		check_alike(pictures[0], pictures[1], "scene %d" % number, 24)


func _one_in(count: int) -> bool:
	return _dice.randi() % count == 0


func _pick(options: Array):
	return options[_dice.randi() % options.size()]


func _vector(least: float, most: float) -> Vector2:
	return Vector2(_dice.randf_range(least, most), _dice.randf_range(least, most))


func _color(most := 1.0) -> Color:
	return Color(_dice.randf() * most, _dice.randf() * most, _dice.randf() * most)


func _build(holder: Node2D) -> SubViewport:
	var level := Node2D.new()
	level.add_child(holder)
	var viewport := new_viewport(level)
	viewport.snap_2d_transforms_to_pixel = _one_in(4)
	viewport.use_hdr_2d = _one_in(3)
	viewport.canvas_item_default_texture_filter = _pick([0, 1])
	var angle := _dice.randf() * TAU if _one_in(3) else 0.0
	var camera := Transform2D(angle, Vector2.ONE * _pick([0.77, 1.0, 2.0]), 0.0, Vector2(128, 128))
	viewport.canvas_transform = camera.translated_local(-_vector(100, 156).round())
	holder.y_sort_enabled = _one_in(2)
	level.y_sort_enabled = holder.y_sort_enabled and _one_in(2)
	holder.position = _vector(-9, 9).round()
	level.texture_filter = _pick([0, 0, 1, 2])
	level.texture_repeat = _pick([0, 0, 1, 2, 3])
	level.modulate = _color() * 0.3 + Color(0.7, 0.7, 0.7) if _one_in(3) else Color.WHITE
	level.modulate.a = 1.0

	var textures := _textures()
	var materials := _materials()
	_add_lights(level, _pick([0, 0, 3, 36]))
	var parents := []
	for index in 90:
		var parent = _pick(parents) if parents and _one_in(5) else null
		var look := _look(textures, materials)
		var added = _add(holder, parent, _place(parent), look)
		# A Sprite2D would pass these on. And Godot snaps each parent to the screen's pixels as well.
		if look.visible and look.scale == Vector2.ONE and not viewport.snap_2d_transforms_to_pixel:
			parents.append(added)
	# A crowd of one picture, which needs no shader of Ferrokit's.
	var alike := _look(textures, materials).merged({z_index = -3, modulate = Color.WHITE}, true)
	for index in 70:
		_add(holder, null, _place(null), alike)
	if holder.y_sort_enabled:
		_add_scenery(level if level.y_sort_enabled else holder)
	return viewport


## Blocks of random colours, some of them clear.
func _noise(size: Vector2i) -> ImageTexture:
	var image := Image.create(size.x, size.y, false, Image.FORMAT_RGBA8)
	for y in range(0, size.y, 4):
		for x in range(0, size.x, 4):
			image.fill_rect(Rect2i(x, y, 4, 4), Color(_color(), _pick([1.0, 1.0, 1.0, 0.5, 0.0])))
	return ImageTexture.create_from_image(image)


func _textures() -> Array:
	var textures := [Stripes.new()]
	for index in 11:
		textures.append(_noise(Vector2i(_vector(12, 36))))
	var page := _noise(Vector2i(64, 48))
	var lit: CanvasTexture = make(CanvasTexture, {diffuse_texture = page})
	lit.normal_texture = _noise(Vector2i(64, 48))
	var sharp: CanvasTexture = make(CanvasTexture, {diffuse_texture = page, texture_filter = 1})
	var atlases := [page, page, lit, lit, sharp]
	for index in 10:
		var atlas: AtlasTexture = make(AtlasTexture, {atlas = _pick(atlases)})
		atlas.region = Rect2(_vector(0, 10).round(), _vector(16, 30).round())
		atlas.filter_clip = _one_in(2)
		if _one_in(2):
			atlas.margin = Rect2(_vector(0, 4).round(), _vector(4, 12).round())
		atlases.append(atlas)
		textures.append(atlas)
	return textures


func _materials() -> Array:
	var materials := []
	for code: String in SHADERS:
		materials.append(shaded(code))
		materials[-1].set_shader_parameter(&"shift", 2.0)
	for index in 3:
		var modes := {blend_mode = _pick([0, 1, 4]), light_mode = _pick([0, 1])}
		materials.append(make(CanvasItemMaterial, modes))
	return materials


func _look(textures: Array, materials: Array) -> Dictionary:
	var columns: int = _pick([1, 1, 2, 3])
	var rows: int = _pick([1, 1, 2])
	return {
		texture = _pick(textures),
		material = _pick(materials) if _one_in(3) else null,
		hframes = columns,
		vframes = rows,
		frame = _dice.randi() % (columns * rows),
		flip_h = _one_in(3),
		flip_v = _one_in(3),
		visible = not _one_in(12),
		z_index = _pick([0, 0, 0, 0, 1, -1]),
		modulate = Color(_color(2.0), _pick([1.0, 0.6])) if _one_in(3) else Color.WHITE,
		offset = _vector(-9, 9) if _one_in(3) else Vector2.ZERO,
		scale = _vector(0.7, 1.6) if _one_in(4) else Vector2.ONE,
	}


## An entity has no skew, so a scale is the same on both axes.
func _place(parent) -> Dictionary:
	return {
		position = _vector(-12, 12) if parent else _vector(-20, 276),
		rotation = _dice.randf() * TAU if _one_in(3) else 0.0,
		scale = Vector2.ONE * (_dice.randf_range(0.7, 1.5) if _one_in(4) else 1.0),
	}


func _add(holder: Node2D, parent, place: Dictionary, look: Dictionary):
	if holder is KitWorld2D:
		var parts := [make(KitSprite2D, look)]
		var entity: KitEntity = parent.spawn_child(parts) if parent else holder.spawn(parts)
		for property: String in place:
			entity.transform.set("local_" + property, place[property])
		return entity
	var node: Sprite2D = make(Sprite2D, look.merged(place, true))
	node.scale *= look.scale
	node.offset /= look.scale
	node.self_modulate = node.modulate
	node.modulate = Color.WHITE
	(parent if parent else holder).add_child(node)
	return node


## No sprite is near more lights than Godot can apply to it.
func _add_lights(level: Node2D, count: int) -> void:
	var glow := plain(Color(0.6, 0.5, 0.4), Vector2i(20, 20))
	for index in count:
		var light: PointLight2D = make(PointLight2D, {texture = glow, height = 20.0})
		light.position = Vector2(index % 6, floori(index / 6.0)) * 50 + _vector(0, 6)
		level.add_child(light)
	if _one_in(3):
		level.add_child(make(DirectionalLight2D, {rotation = _dice.randf() * TAU, energy = 0.4}))


func _add_scenery(parent: Node2D) -> void:
	var source: TileSetAtlasSource = make(TileSetAtlasSource, {texture = _noise(Vector2i(32, 16))})
	var tiles: TileSet = make(TileSet, {tile_shape = _pick([0, 1, 2, 3])})
	tiles.tile_offset_axis = _pick([0, 1])
	tiles.add_source(source, 0)
	for x in 2:
		source.create_tile(Vector2i(x, 0))
		source.get_tile_data(Vector2i(x, 0), 0).y_sort_origin = _dice.randi_range(-8, 8)
	var layer: TileMapLayer = make(TileMapLayer, {tile_set = tiles, y_sort_enabled = true})
	layer.y_sort_origin = _dice.randi_range(-5, 5)
	layer.position = _vector(-9, 9).round()
	for index in 60:
		layer.set_cell(Vector2i(_vector(0, 18)), 0, Vector2i(index % 2, 0))
	parent.add_child(layer)
	if parent.get_parent() is Viewport and _one_in(2):
		parent.move_child(layer, 0)
	for index in 8:
		parent.add_child(make(Sprite2D, {texture = source.texture, position = _vector(0, 256)}))

extends "like_godot_case.gd"
## Random tile maps against Godot's own tile collision.

## The tiles: a block, a slope, a slab, a notched block, two stones, and one that juts out.
const OUTLINES := [
	[[-8, -8, 8, -8, 8, 8, -8, 8]],
	[[8, -8, 8, 8, -8, 8]],
	[[-8, 1, 8, 3, 8, 8, -8, 8]],
	[[-8, -8, 0, -1, 8, -8, 8, 8, -8, 8]],
	[[-7, -6, -1, -7, -2, 0], [1, 1, 7, 2, 6, 7, 2, 6]],
	[[-11, -3, 3, -12, 12, 4, -2, 10]],
]


func random_set() -> TileSet:
	var tile_set := TileSet.new()
	tile_set.tile_shape = pick([0, 0, TileSet.TILE_SHAPE_ISOMETRIC, TileSet.TILE_SHAPE_HEXAGON])
	tile_set.tile_layout = dice.randi() % 6
	for i in 2:
		tile_set.add_physics_layer()
		tile_set.set_physics_layer_collision_layer(i, i + 1)
	var atlas := TileSetAtlasSource.new()
	atlas.texture = make(PlaceholderTexture2D, {size = Vector2(128, 16)})
	atlas.use_texture_padding = false
	tile_set.add_source(atlas, 0)
	for x in OUTLINES.size():
		atlas.create_tile(Vector2i(x, 0))
		var data := atlas.get_tile_data(Vector2i(x, 0), 0)
		for numbers in OUTLINES[x]:
			var physics_layer: int = pick([0, 0, 1])
			var index := data.get_collision_polygons_count(physics_layer)
			var points := PackedFloat32Array(numbers).to_byte_array().to_vector2_array()
			data.add_collision_polygon(physics_layer)
			data.set_collision_polygon_points(physics_layer, index, points)
			data.set_collision_polygon_one_way(physics_layer, index, dice.randf() < 0.15)
	return tile_set


func edit(layer: TileMapLayer, count: int):
	for i in count:
		var cell := Vector2i(random_point(19))
		if dice.randf() < 0.3:
			layer.erase_cell(cell)
		else:
			var tile := Vector2i(maxi(dice.randi_range(-3, OUTLINES.size() - 1), 0), 0)
			layer.set_cell(cell, 0, tile, dice.randi() % 8 << 12)


func test_rays_and_points_find_what_they_do_in_godot():
	for play in 12:
		reseed(play)
		world.free()
		world = new_world()
		world.position = random_point(50)
		var layer := TileMapLayer.new()
		layer.tile_set = random_set()
		# Godot fails to cut some larger unions into convex pieces.
		layer.physics_quadrant_size = 1
		edit(layer, 700)
		layer.add_child(KitTileMapCollider2D.new())
		world.add_child(layer)
		for turn in 4:
			await compare(300, 80, "play %d, turn %d" % [play, turn])
			edit(layer, pick([1, 30, 300]))
			if dice.randf() < 0.2:
				layer.tile_map_data = layer.tile_map_data
			if dice.randf() < 0.6:
				layer.transform = random_transform(40)
	check(hits > 1000, "%d hits" % hits)

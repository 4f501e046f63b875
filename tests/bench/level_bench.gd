extends Benchmark
## Levels of Godot's own nodes: tile layers, and bodies that a KitNodeColliders2D mirrors.

const STEP := 1.0 / 60.0


## The best of six frames that each erase one of 45,000 tiles. The baseline is such a frame with
## Godot's own tile collision, plus one of Ferrokit's in which nothing is dug.
func bench_dig():
	var layer := _layer(Vector2i(300, 150))
	layer.collision_enabled = true
	add_child(layer)
	var own := await _dig_ms(layer, true)
	layer.free()
	layer = _layer(Vector2i(300, 150))
	var world := _world_with(layer)
	world.auto_step = true
	var idle := await _dig_ms(layer, false)
	report_cost("a dig in 45,000 tiles", await _dig_ms(layer, true), own + idle, 3.0)
	report_figure("a frame that looks for edits in 45,000 tiles", idle)


## A step after a new `self_modulate`, against a plain one, with `follow_edits` off.
func bench_fade():
	var layer := _layer(Vector2i(200, 100))
	var world := _world_with(layer)
	layer.get_child(0).follow_edits = false
	var fade := func():
		layer.self_modulate.a -= 0.1
		world.step(STEP)
	var plain := median_ms(world.step.bind(STEP))
	report_growth("a step while 20,000 tiles fade", median_ms(fade), plain, 0.5, "ms")


## The step after `clear()` on a layer of tiles that do not touch.
func bench_clear():
	var times := []
	for rows in [10, 100]:
		var layer := _layer(Vector2i(100, rows), 2)
		var world := _world_with(layer)
		layer.clear()
		times.append(median_ms(world.step.bind(STEP), 1))
		world.free()
	report_cost("clearing ten times the scattered tiles", times[1], times[0], 25.0)


## A step of a world that mirrors static bodies, against one with as many static entities.
func bench_still_nodes():
	for count in [100, 1000, 10000]:
		var level := Node2D.new()
		var places := PackedVector2Array()
		for i in count:
			places.append(Vector2(i % 100, floorf(i / 100.0)) * 30)
			level.add_child(_wall(places[i]))
		var mirrored := _world_with(level, KitNodeColliders2D.new())
		var plain := KitWorld2D.new()
		plain.spawn_batch([KitBoxCollider2D.new()], places)
		var times := [mirrored, plain].map(func(it): return median_ms(it.step.bind(STEP), 101))
		report_growth("a step with %d nodes at rest" % count, times[0], times[1], 0.25, "ms")
		mirrored.free()
		plain.free()


func _wall(place: Vector2) -> StaticBody2D:
	var wall := StaticBody2D.new()
	var shape := CollisionShape2D.new()
	shape.shape = RectangleShape2D.new()
	wall.position = place
	wall.add_child(shape)
	return wall


func _dig_ms(layer: TileMapLayer, digs: bool) -> float:
	await frames(2)
	var best := INF
	for i in 6:
		var start := Time.get_ticks_usec()
		if digs:
			layer.erase_cell(Vector2i(i * 40, 0))
		await frames(1)
		best = minf(best, (Time.get_ticks_usec() - start) / 1000.0)
	return best


func _world_with(level: Node, bridge: Node = KitTileMapCollider2D.new()) -> KitWorld2D:
	var world := KitWorld2D.new()
	world.auto_step = false
	level.add_child(bridge)
	world.add_child(level)
	add_child(world)
	world.step(STEP)
	return world


func _layer(size: Vector2i, spacing := 1) -> TileMapLayer:
	var layer := TileMapLayer.new()
	layer.collision_enabled = false
	layer.tile_set = TileSet.new()
	layer.tile_set.add_physics_layer()
	var atlas := TileSetAtlasSource.new()
	atlas.texture = ImageTexture.create_from_image(Image.create(16, 16, false, Image.FORMAT_L8))
	layer.tile_set.add_source(atlas, 0)
	atlas.create_tile(Vector2i.ZERO)
	var tile := atlas.get_tile_data(Vector2i.ZERO, 0)
	var square := [Vector2(-8, -8), Vector2(8, -8), Vector2(8, 8), Vector2(-8, 8)]
	tile.add_collision_polygon(0)
	tile.set_collision_polygon_points(0, 0, square)
	for y in size.y:
		for x in size.x:
			layer.set_cell(Vector2i(x, y) * spacing, 0, Vector2i.ZERO)
	return layer

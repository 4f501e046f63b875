extends "world_case.gd"
## A level drawn in text, and a character to walk through it.

const TILES := {"#": Vector2i(0, 0), "/": Vector2i(1, 0), "-": Vector2i(2, 0)}

var layer: TileMapLayer
var tiles: KitTileMapCollider2D
var player: KitEntity
var character: KitCharacter2D


## Builds a layer of 16 px tiles: # is a block, / and L are slopes, and - is a one-way ledge.
func build(rows: Array, empty := TileMapLayer.new()):
	layer = empty
	layer.tile_set = _tile_set()
	for y in rows.size():
		for x in rows[y].length():
			if rows[y][x] == "L":
				layer.set_cell(Vector2i(x, y), 0, TILES["/"], TileSetAtlasSource.TRANSFORM_FLIP_H)
			elif rows[y][x] != " ":
				layer.set_cell(Vector2i(x, y), 0, TILES[rows[y][x]])
	tiles = KitTileMapCollider2D.new()
	layer.add_child(tiles)
	world.add_child(layer)


## How far down a ray at x finds the ground, or INF.
func ground_at(x: float) -> float:
	var hit := world.raycast(Vector2(x, -500), Vector2(x, 500))
	return snappedf(hit.point.y, 0.01) if hit else INF


## Drops a character, 12 px wide and 20 high, whose position is at its feet.
func enter(feet: Vector2, is_round := false):
	var shape = make(KitBoxCollider2D, {size = Vector2(12, 20)})
	if is_round:
		shape = make(KitCapsuleCollider2D, {radius = 6.0, height = 20.0})
	shape.offset.y = -10
	player = world.spawn([KitCharacter2D.new(), shape], feet + Vector2.UP)
	character = player.get_component(KitCharacter2D)
	walk(0, 10)


## Tells whether the character stayed on a floor, and met no wall.
func walk(speed: float, count: int) -> bool:
	var is_smooth := true
	for i in count:
		character.velocity = Vector2(speed, character.velocity.y + 980 * TICK)
		character.move_and_slide()
		steps()
		is_smooth = is_smooth and character.is_on_floor() and not character.is_on_wall()
	return is_smooth


func _tile_set() -> TileSet:
	var tile_set := TileSet.new()
	tile_set.add_physics_layer()
	var atlas := TileSetAtlasSource.new()
	atlas.texture = ImageTexture.create_from_image(Image.create(48, 16, false, Image.FORMAT_L8))
	tile_set.add_source(atlas, 0)
	var slope := [Vector2(8, -8), Vector2(8, 8), Vector2(-8, 8)]
	for symbol in TILES:
		atlas.create_tile(TILES[symbol])
		var data := atlas.get_tile_data(TILES[symbol], 0)
		data.add_collision_polygon(0)
		data.set_collision_polygon_points(
			0, 0, slope if symbol == "/" else slope + [Vector2(-8, -8)]
		)
		data.set_collision_polygon_one_way(0, 0, symbol == "-")
	return tile_set

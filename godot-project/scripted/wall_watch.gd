extends Node
## Compares each mite's circle with the level's cells, after every step of the arena that it is in.

signal trespassed(description: String)

## A mite may touch a wall.
const TOLERANCE := 0.1

var has_seen_flight_over_lava := false

@onready var _arena: Arena = get_parent()
@onready var _walls: TileMapLayer = _arena.get_node("World/Level/Walls")
@onready var _lava: TileMapLayer = _arena.get_node("World/Level/Lava")
@onready var _mites := _arena.world.query([Mite])


func _physics_process(_delta: float) -> void:
	var places: PackedVector2Array = _mites.read(KitTransform2D, &"position")
	var radii: PackedFloat32Array = _mites.read(KitMotion2D, &"hit_radius")
	var flies: PackedByteArray = _mites.read(Mite, &"flies")
	for i: int in places.size():
		if _overlaps(_walls, places[i], radii[i]):
			trespassed.emit("no mite is inside a wall, as one is at %s" % places[i])
		if _overlaps(_lava, places[i], radii[i]):
			has_seen_flight_over_lava = true
			if not flies[i]:
				trespassed.emit("no mite walks on lava, as one does at %s" % places[i])


func _overlaps(layer: TileMapLayer, place: Vector2, radius: float) -> bool:
	var centre := layer.to_local(place)
	var reach := (radius - TOLERANCE) / layer.scale.x
	var size := Vector2(layer.tile_set.tile_size)
	var first := layer.local_to_map(centre - Vector2(reach, reach))
	var last := layer.local_to_map(centre + Vector2(reach, reach))
	for y: int in range(first.y, last.y + 1):
		for x: int in range(first.x, last.x + 1):
			if layer.get_cell_source_id(Vector2i(x, y)) != -1:
				var corner := Vector2(x, y) * size
				if centre.distance_to(centre.clamp(corner, corner + size)) < reach:
					return true
	return false

extends TileMapLayer
## Lets blasts break the rusty blocks. The mites find the gaps, and a rewind closes them again.

signal crumbled(at: Vector2)

## Where the rusty block is in the tile set's atlas.
const RUSTY := Vector2i(0, 4)
## How much of a blast's radius is strong enough.
const REACH := 0.6


func _on_explosions_exploded(at: Vector2, radius: float) -> void:
	for cell: Vector2i in get_used_cells_by_id(-1, RUSTY):
		var centre := to_global(map_to_local(cell))
		if centre.distance_to(at) < radius * REACH:
			erase_cell(cell)
			crumbled.emit(centre)

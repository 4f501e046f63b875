extends Control
## Shows which of the island's chunks are in the tree.

const CELLS := Vector2i(4, 3)

@export var streamer: KitStreamer


func _process(_delta: float) -> void:
	queue_redraw()


func _draw() -> void:
	var side := size / Vector2(CELLS)
	for x in CELLS.x:
		for y in CELLS.y:
			var is_loaded := streamer.is_cell_loaded(Vector2i(x, y))
			var color := Color("#6fb863") if is_loaded else Color("#2b3550")
			draw_rect(Rect2(Vector2(x, y) * side, side).grow(-1.5), color)
	var hero := (streamer.target as Node2D).position
	draw_circle(hero / streamer.chunk_size * side, 5.0, Color("#e4572e"), true, -1.0, true)

extends KitEntity2D
## Draws the water that its entity's sensor and force zone make.

const SHALLOW := Color(0.36, 0.78, 0.86, 0.6)
const DEEP := Color(0.1, 0.3, 0.55, 0.75)
const SEGMENTS := 40

var _time := 0.0

@onready var _size: Vector2 = (entity.get_component(KitBoxCollider2D) as KitBoxCollider2D).size


func _process(delta: float) -> void:
	_time += delta
	queue_redraw()


func _draw() -> void:
	var surface := PackedVector2Array()
	var colors := PackedColorArray()
	for i: int in SEGMENTS + 1:
		var wave := sin(i * 0.7 + _time * 2.0) * 1.5
		surface.append(Vector2(_size.x * i / SEGMENTS, wave) - _size / 2.0)
		colors.append(SHALLOW)
	var bottom := PackedVector2Array([_size / 2.0, _size * Vector2(-0.5, 0.5)])
	draw_polygon(surface + bottom, colors + PackedColorArray([DEEP, DEEP]))
	draw_polyline(surface, Color(0.85, 0.97, 1.0, 0.9), 2.0, true)

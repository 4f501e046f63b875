@tool
extends Control
## A turning ring around a hexagon, in the theme's colours for the type "LoadingSpinner".

const THEME_TYPE := &"LoadingSpinner"
const TURNS_PER_SECOND := 0.7

var _angle := 0.0


func _ready() -> void:
	set_process(not Engine.is_editor_hint())


func _process(_delta: float) -> void:
	# The clock, since a pause menu may have set Engine.time_scale to 0.
	_angle = Time.get_ticks_msec() / 1000.0 * TURNS_PER_SECOND * TAU
	queue_redraw()


func _draw() -> void:
	var center := size / 2.0
	var radius := minf(center.x, center.y) * 0.9
	var width := radius * 0.09
	var accent := get_theme_color(&"accent", THEME_TYPE)
	var sweep := TAU * (0.3 + 0.12 * sin(_angle * 0.6))
	draw_arc(center, radius, 0.0, TAU, 64, get_theme_color(&"track", THEME_TYPE), width, true)
	draw_arc(center, radius, _angle - sweep, _angle, 32, accent, width, true)

	var hexagon := PackedVector2Array()
	# One corner more than closes it, so that the seam is a joint like the others.
	for corner in 8:
		hexagon.append(center + Vector2.UP.rotated(corner * TAU / 6.0) * radius * 0.48)
	draw_polyline(hexagon, accent, width, true)
	draw_circle(center, radius * 0.14, accent, true, -1.0, true)

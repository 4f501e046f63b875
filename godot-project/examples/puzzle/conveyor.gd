extends StaticBody2D
## Draws a belt that runs at the body's constant velocity.

const ROLLER_SPACING := 52.0
const DARK := Color("23263a")
const STEEL := Color("8d90a5")
const YELLOW := Color("ffd166")

var _travel := 0.0

@onready var _capsule: CapsuleShape2D = ($Shape as CollisionShape2D).shape


func _process(delta: float) -> void:
	_travel += constant_linear_velocity.x * delta
	queue_redraw()


func _draw() -> void:
	var radius := _capsule.radius
	var reach := _capsule.height / 2.0 - radius
	draw_circle(Vector2(-reach, 0), radius, DARK, true, -1.0, true)
	draw_rect(Rect2(-reach, -radius, reach * 2.0, radius * 2.0), DARK)
	var spoke := Vector2.from_angle(_travel / radius) * (radius - 5.0)
	for x: int in range(-reach, reach, ROLLER_SPACING):
		var centre := Vector2(x, 0)
		draw_circle(centre, radius - 5.0, STEEL, true, -1.0, true)
		draw_line(centre - spoke, centre + spoke, DARK, 2.0, true)
		var mark := Vector2(x + fposmod(_travel, ROLLER_SPACING), 1.5 - radius)
		draw_line(mark, mark + Vector2(14, 0), YELLOW, 3.0)

extends KitSystem
## Turns every mite towards the hero, reading and writing whole columns.

@export var target: Node2D
@export_range(0.0, 720.0, 1.0, "radians_as_degrees") var turn_per_second := 2.4


func _ready() -> void:
	query = world.query([Mite])


func _on_update(delta: float) -> void:
	var goal := target.position
	var turn := turn_per_second * delta
	var places: PackedVector2Array = query.read(KitTransform2D, &"position")
	var headings: PackedFloat32Array = query.read(KitTransform2D, &"rotation")
	var velocities: PackedVector2Array = query.read(KitMotion2D, &"velocity")
	for i: int in places.size():
		headings[i] = rotate_toward(headings[i], places[i].angle_to_point(goal), turn)
		velocities[i] = Vector2.from_angle(headings[i]) * velocities[i].length()
	query.write(KitTransform2D, &"rotation", headings)
	query.write(KitMotion2D, &"velocity", velocities)

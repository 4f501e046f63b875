extends KitBehaviour
## Swings a kinematic body to and fro. Its riders need no code.

@export var reach := Vector2(105, 0)
@export var seconds := 4.0

var _centre: Vector2
var _time := 0.0


func _on_create() -> void:
	_centre = entity.transform.position


func _on_update(delta: float) -> void:
	_time += delta
	entity.transform.position = _centre + reach * sin(_time * TAU / seconds)

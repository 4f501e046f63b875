extends Camera2D
## A camera that can be shaken.

const CALMING := 40.0

var _strength := 0.0


func _process(delta: float) -> void:
	_strength = move_toward(_strength, 0.0, CALMING * delta)
	offset = Vector2.from_angle(randf() * TAU) * _strength


func shake(pixels: float) -> void:
	_strength = maxf(_strength, pixels)

extends TextureRect
## Lights up, and fades at once.

const SECONDS := 0.35


func _process(delta: float) -> void:
	modulate.a = move_toward(modulate.a, 0.0, delta / SECONDS)
	visible = modulate.a > 0.0


func flash() -> void:
	modulate.a = 1.0

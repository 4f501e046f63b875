extends Label
## A message that fades away.

@export_custom(PROPERTY_HINT_NONE, "suffix:s") var seconds := 1.8

var _fade: Tween


func display(message: String) -> void:
	text = message
	modulate.a = 1.0
	if _fade:
		_fade.kill()
	_fade = create_tween()
	_fade.tween_property(self, "modulate:a", 0.0, 0.5).set_delay(seconds)

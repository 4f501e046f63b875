extends Node2D
## A pooled line of text that floats up and fades.

const SECONDS := 1.2

var text := ""

@onready var _label: Label = $Label


func _on_pool_acquire() -> void:
	_label.text = text
	var tween := create_tween().set_parallel().set_ease(Tween.EASE_IN)
	tween.tween_property(self, "position:y", position.y - 50.0, SECONDS)
	tween.tween_property(self, "modulate:a", 0.0, SECONDS).set_trans(Tween.TRANS_EXPO)
	Pools.release_after(self, SECONDS)

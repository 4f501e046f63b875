extends Node2D
## A pooled fireball. The pool undoes the scale and the fade before each use.

const SECONDS := 0.55

var radius := 100.0

@onready var _ring: Sprite2D = $Ring


func _on_pool_acquire() -> void:
	var full_size := Vector2.ONE * radius * 2.0 / _ring.texture.get_width()
	scale = full_size * 0.2
	var tween := create_tween().set_parallel().set_ease(Tween.EASE_OUT)
	tween.tween_property(self, "scale", full_size, SECONDS).set_trans(Tween.TRANS_EXPO)
	tween.tween_property(self, "modulate:a", 0.0, SECONDS)
	Pools.release_after(self, SECONDS)

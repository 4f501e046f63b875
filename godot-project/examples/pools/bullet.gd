extends Area2D

signal hit(point: Vector2)

## Every use starts with this value again.
var _speed := 520.0


func _physics_process(delta: float) -> void:
	_speed = move_toward(_speed, 220.0, 400.0 * delta)
	position += transform.x * _speed * delta


func _on_pool_acquire() -> void:
	create_tween().tween_property(self, "modulate", Color(0.35, 0.75, 1.0), 1.2)


func _on_body_entered(_body: Node2D) -> void:
	hit.emit(global_position)
	Pools.release(self)

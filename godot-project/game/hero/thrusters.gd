class_name Thrusters
extends KitBehaviour
## Drives a rigid body with the movement keys.

@export_custom(PROPERTY_HINT_NONE, "suffix:px/s") var speed := 270.0
@export_custom(PROPERTY_HINT_NONE, "suffix:px/s²") var acceleration := 2000.0

var _body: KitRigidBody2D


func _on_create() -> void:
	_body = get_component(KitRigidBody2D)


func _on_update(delta: float) -> void:
	var wish := Input.get_vector(&"move_left", &"move_right", &"move_up", &"move_down")
	_body.linear_velocity = _body.linear_velocity.move_toward(wish * speed, acceleration * delta)

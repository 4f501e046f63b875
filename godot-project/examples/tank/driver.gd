extends KitBehaviour
## Drives the hull. Its children need no code to come along.

@export var speed := 220.0
@export var turn_speed := 2.2


func _on_update(_delta: float) -> void:
	var body: KitRigidBody2D = get_component(KitRigidBody2D)
	var throttle := Input.get_axis(&"ui_down", &"ui_up")
	body.linear_velocity = Vector2.from_angle(transform.rotation) * throttle * speed
	body.angular_velocity = Input.get_axis(&"ui_left", &"ui_right") * turn_speed

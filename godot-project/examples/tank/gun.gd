extends KitBehaviour
## Turns the turret to the nearest drone, and fires on a timer.

const DRONE_LAYER := 2

@export var shell: KitPrefab
@export var reload_time := 0.2
@export var turn_speed := 4.0
@export var shell_speed := 520.0


func _on_create() -> void:
	entity.every(reload_time, fire)


## `rotation` is relative to the world, so the aim holds however the hull turns.
func _on_update(delta: float) -> void:
	var target := world.nearest(transform.position, 600.0, DRONE_LAYER)
	if target:
		var aim := transform.position.angle_to_point(target.transform.position)
		transform.rotation = rotate_toward(transform.rotation, aim, turn_speed * delta)


func fire() -> void:
	var muzzle := entity.find_child("muzzle").transform
	var motion: KitMotion2D = world.spawn([shell, muzzle]).get_component(KitMotion2D)
	motion.velocity = Vector2.from_angle(muzzle.rotation) * shell_speed

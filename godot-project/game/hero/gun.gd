class_name Gun
extends KitBehaviour
## Fires a fan of bolts at the pointer, or where the aiming keys point.

const MOST_BOLTS := 9
## Inside the hero, so that no bolt starts in a wall.
const MUZZLE := 13.0

@export var bolt: KitPrefab
@export var sound: AudioStream
@export_range(1, MOST_BOLTS) var bolts := 3
@export_range(0.0, 45.0, 0.1, "radians_as_degrees") var spacing := 0.085
@export_custom(PROPERTY_HINT_NONE, "suffix:px/s") var bolt_speed := 820.0
@export_custom(PROPERTY_HINT_NONE, "suffix:s") var interval := 0.11

var angle := 0.0
var cooldown := 0.0


func _on_update(delta: float) -> void:
	cooldown = maxf(cooldown - delta, 0.0)
	var aim := Input.get_vector(&"aim_left", &"aim_right", &"aim_up", &"aim_down")
	if Input.is_action_pressed(&"fire"):
		aim = world.get_local_mouse_position() - transform.position
	if aim.is_zero_approx():
		return
	angle = aim.angle()
	if cooldown == 0.0:
		cooldown = interval
		_fire()


func upgrade(more_bolts: int) -> void:
	bolts = mini(bolts + more_bolts, MOST_BOLTS)


func _fire() -> void:
	var progress: Progress = get_component(Progress)
	var muzzles := PackedVector2Array()
	var velocities := PackedVector2Array()
	for i: int in bolts:
		var place_in_fan := i - bolts / 2.0 + progress.random.randf()
		var direction := Vector2.from_angle(angle + place_in_fan * spacing)
		muzzles.append(transform.position + direction * MUZZLE)
		velocities.append(direction * bolt_speed)
	world.spawn_batch([bolt], muzzles).write(KitMotion2D, &"velocity", velocities)
	Sounds.play(sound)

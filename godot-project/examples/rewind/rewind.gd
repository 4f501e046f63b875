extends Node2D
## Knock the crates over, then hold Space to turn back time.

const HISTORY_TICKS := 600
const CANNON := Vector2(60, 520)

@export var crate: KitPrefab
@export var shot: KitPrefab

var _history: Array[KitSnapshot] = []

@onready var _world: KitWorld2D = $World
@onready var _timeline: ProgressBar = $Timeline


func _ready() -> void:
	var positions := PackedVector2Array()
	for row: int in 14:
		for column: int in 14 - row:
			positions.append(Vector2(620 + column * 33 + row * 16.5, 644 - row * 32))
	_world.spawn_batch([crate], positions)
	_timeline.max_value = HISTORY_TICKS
	_fire_at(Vector2(800, 400))


# The world's auto_step is off, so that a tick either steps or goes back.
func _physics_process(delta: float) -> void:
	if not Input.is_action_pressed(&"ui_accept"):
		_history.append(_world.snapshot())
		if _history.size() > HISTORY_TICKS:
			_history.pop_front()
		_world.step(delta)
	elif not _history.is_empty():
		_world.restore(_history.pop_back())
	_timeline.value = _history.size()


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton and event.is_pressed():
		_fire_at(get_local_mouse_position())


func _fire_at(target: Vector2) -> void:
	var body: KitRigidBody2D = _world.spawn([shot], CANNON).get_component(KitRigidBody2D)
	body.linear_velocity = CANNON.direction_to(target) * 1500.0

class_name Rewinder
extends Node
## Keeps snapshots of the last few seconds, and goes back through them while a key is held.

signal started
signal stopped
signal charge_changed(ratio: float)

const TICKS_PER_SNAPSHOT := 4
const TICKS_PER_RESTORE := 2
const CAPACITY := 75

@export var world: KitWorld2D

var _history: Array[KitSnapshot] = []
var _is_rewinding := false
var _ticks := 0


func _physics_process(_delta: float) -> void:
	var is_held := Input.is_action_pressed(&"rewind")
	if is_held and not _is_rewinding and not _history.is_empty():
		_set_rewinding(true)
		started.emit()
	elif _is_rewinding and not is_held:
		_set_rewinding(false)
		stopped.emit()

	if _is_rewinding:
		if _ticks % TICKS_PER_RESTORE == 0 and not _history.is_empty():
			world.restore(_history.pop_back())
	elif world.auto_step and _ticks % TICKS_PER_SNAPSHOT == 0:
		_history.append(world.snapshot())
		if _history.size() > CAPACITY:
			_history.pop_front()
	_ticks += 1
	charge_changed.emit(float(_history.size()) / CAPACITY)


func _set_rewinding(value: bool) -> void:
	_is_rewinding = value
	_ticks = 0
	world.auto_step = not value

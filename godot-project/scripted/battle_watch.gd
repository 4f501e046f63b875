extends KitSystem
## Compares each step of the tower defence with the one before, and notes what has happened.

const Creep := preload("res://examples/tower_defence/creep.gd")
const Shot := preload("res://examples/tower_defence/shot.gd")
const Slowed := preload("res://examples/tower_defence/slowed.gd")

const WALKS := "a creep walks along the road"
const BAR := "a bar shows a part of a creep's health"
const NUMBER := "a number shows the health that a creep has lost"
const HOMING := "a shot turns towards its target"
const SPLASH := "one shell hurts several creeps"
const SLOW := "frost slows a creep"
const THAW := "a slowed creep gets its speed back"
const EVENTS: Array[String] = [WALKS, BAR, NUMBER, HOMING, SPLASH, SLOW, THAW]

var seen: Dictionary[String, bool] = {}
var faults: Dictionary[String, bool] = {}
var steps := 0

var _healths: Dictionary[KitEntity, float] = {}
var _progresses: Dictionary[KitEntity, float] = {}
var _velocities: Dictionary[KitEntity, Vector2] = {}
var _were_slow: Dictionary[KitEntity, bool] = {}
var _landings := 0
var _new_labels: Array[KitEntity] = []

@onready var _creeps := world.query([Creep])
@onready var _shots := world.query([Shot])


func _ready() -> void:
	_shots.watch_collisions(_creeps).started.connect(
		func(_contact: KitContact2D) -> void: _landings += 1
	)
	world.query([KitLabel2D]).entered.connect(_new_labels.append)


func _on_update(delta: float) -> void:
	steps += 1
	if seen.size() == EVENTS.size():
		return
	var losses: Array[int] = []
	for creep: KitEntity in _creeps:
		_watch_walk(creep, delta)
		var loss := _watch_health(creep)
		if loss > 0:
			losses.append(loss)
	for shot: KitEntity in _shots:
		_watch_flight(shot)
	if _landings == 1 and not losses.is_empty():
		var label: KitLabel2D = _new_labels.back().get_component(KitLabel2D)
		_expect(label.text.get_slice(" ", 0) == str(losses[0]), NUMBER)
		if losses.size() > 1:
			seen[SPLASH] = true
	_landings = 0


func _watch_walk(creep: KitEntity, delta: float) -> void:
	var follow: KitPathFollow2D = creep.get_component(KitPathFollow2D)
	if creep in _progresses:
		var aside := creep.transform.position.distance_to(
			follow.curve.sample_baked(follow.progress)
		)
		var pace := (follow.progress - _progresses[creep]) / (follow.speed * delta)
		_expect(pace > 0.0 and absf(aside - absf(follow.v_offset)) < 1.0, WALKS)
		if absf(pace - 0.45) < 0.01 and creep.has_component(Slowed):
			seen[SLOW] = true
			_were_slow[creep] = true
		elif absf(pace - 1.0) < 0.01 and creep in _were_slow:
			seen[THAW] = true
	_progresses[creep] = follow.progress


## Returns the health that the creep has lost in the last step.
func _watch_health(creep: KitEntity) -> int:
	var data: Creep = creep.get_component(Creep)
	var loss := roundi(_healths.get(creep, data.health) - data.health)
	_healths[creep] = data.health
	if loss > 0:
		var bar: KitProgressBar2D = creep.get_component(KitProgressBar2D)
		var ratio: float = data.get(bar.value_field) / data.get(bar.max_field)
		_expect(bar.visible and ratio > 0.0 and ratio < 1.0, BAR)
	return loss


func _watch_flight(shot: KitEntity) -> void:
	var velocity: Vector2 = shot.get_component(KitMotion2D).velocity
	var target: KitEntity = shot.get_component(KitSteering2D).target
	var at_first: Vector2 = _velocities.get_or_add(shot, velocity)
	if target and target.is_alive() and absf(at_first.angle_to(velocity)) > 0.3:
		var way := target.transform.position - shot.transform.position
		if absf(velocity.angle_to(way)) < 0.1:
			seen[HOMING] = true


## For what must hold every time, and happen at least once.
func _expect(condition: bool, event: String) -> void:
	(seen if condition else faults)[event] = true

extends Node2D
## A tank carries a turret and a shield. They are children of its entity, made by one prefab.

const CRATES := 14

@export var tank: KitPrefab
@export var drone: KitPrefab
@export var crate: KitPrefab

var _hull: KitEntity
var _shield: KitEntity
var _stopped := 0
var _dents := 0

@onready var _world: KitWorld2D = $World
@onready var _status: Label = $Status


func _ready() -> void:
	_hull = _world.spawn([tank])
	_shield = _hull.find_child("shield")
	var places := PackedVector2Array()
	for i: int in CRATES:
		places.append(Vector2.from_angle(i * TAU / CRATES) * Vector2(460.0, 220.0))
	_world.spawn_batch([crate], places)


func _process(_delta: float) -> void:
	_status.text = "%d stopped by the shield, %d got through" % [_stopped, _dents]


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"ui_accept"):
		_shield.enabled = not _shield.enabled


func _on_timer_timeout() -> void:
	var arrival := _world.spawn([drone], Vector2.from_angle(randf() * TAU) * 700.0)
	var steering: KitSteering2D = arrival.get_component(KitSteering2D)
	steering.target = _hull


## The shield's collider is part of the hull's body, but a contact still names the shield.
func _on_world_collision_started(contact: KitContact2D) -> void:
	if contact.entity.has_component(KitSteering2D):
		if contact.other == _shield:
			_stopped += 1
		elif contact.other == _hull:
			_dents += 1

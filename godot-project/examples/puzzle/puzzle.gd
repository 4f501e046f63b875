extends Node2D
## Get the car across the water. The banks, the conveyor, the hook and the goal are Godot's own
## bodies and areas, which a KitNodeColliders2D mirrors into the world.

const WHEEL_SPEED := 12.0
const ROPE_COLOR := Color("f0dcb4")
## Where the raft's two slings meet, and where the right one is tied, relative to the raft.
const KNOT := Vector2(0, -130)
const SLING_END := Vector2(142, -14)

@export var stone: KitPrefab

var _axles: Array[KitWheelJoint2D] = []
var _rope: KitSpringJoint2D

@onready var _world: KitWorld2D = $World
@onready var _colliders: KitNodeColliders2D = $Colliders
@onready var _conveyor: StaticBody2D = $Conveyor
@onready var _hook: StaticBody2D = $Hook
@onready var _raft: KitEntity2D = $World/Raft
@onready var _car: KitEntity2D = $World/Car
@onready var _hopper: Sprite2D = $Hopper
@onready var _hint: Label = $Hint


func _ready() -> void:
	for wheel: KitEntity2D in [$World/RearWheel, $World/FrontWheel]:
		var axle := KitWheelJoint2D.new()
		axle.other = _car.entity
		axle.motor_enabled = true
		axle.motor_max_torque = 30000.0
		_axles.append(wheel.entity.add_component(axle))

	var rope := KitSpringJoint2D.new()
	rope.other = _colliders.find_entity(_hook)
	rope.anchor = KNOT
	rope.stiffness = 600.0
	rope.damping = 40.0
	rope.break_force = 16000.0
	_rope = _raft.entity.add_component(rope)


func _physics_process(_delta: float) -> void:
	for axle: KitWheelJoint2D in _axles:
		axle.motor_target_velocity = Input.get_axis("ui_left", "ui_right") * WHEEL_SPEED
	queue_redraw()


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_accept"):
		_conveyor.constant_linear_velocity *= -1.0
	elif event.is_action_pressed("ui_cancel"):
		get_tree().reload_current_scene()


func _draw() -> void:
	if _rope:
		var slings := PackedVector2Array([SLING_END * Vector2(-1, 1), KNOT, SLING_END])
		draw_polyline(_raft.transform * slings, ROPE_COLOR, 2.0, true)
		draw_line(_hook.position, _raft.transform * KNOT, ROPE_COLOR, 3.0, true)
	else:
		draw_line(_hook.position, _hook.position + Vector2(0, 70), ROPE_COLOR, 3.0, true)
	draw_circle(_hook.position, 9.0, Color("ffd166"), false, 4.0, true)


func _on_timer_timeout() -> void:
	if _rope:
		_world.spawn([stone], _hopper.position)


func _on_world_joint_broken(_joint: KitJoint2D) -> void:
	_rope = null
	_conveyor.constant_linear_velocity = Vector2.ZERO
	_hint.text = "The raft is afloat. Drive across!"


## The pit's mask holds only the stones, and the goal's only the car. A contact's `entity` is the
## one that was spawned later.
func _on_world_collision_started(contact: KitContact2D) -> void:
	if contact.other.source_node == $Pit:
		contact.entity.despawn()
	elif contact.entity.source_node == $Goal:
		_hint.text = "You made it!"

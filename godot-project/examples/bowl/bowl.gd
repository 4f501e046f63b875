extends Node2D
## Thousands of bodies pour into a bowl, and the mouse pushes them.

const BODIES := 4000
const PER_ROW := 24
const SPOUT := Vector2(640, -20)
const PUSH_STRENGTH := 12000.0

## A rigid body, a circle collider and a sprite, set up in the inspector.
@export var ball: KitPrefab
## The reach of the mouse.
@export var hand: KitCircleCollider2D
## The area below the screen.
@export var gutter: KitBoxCollider2D

var _poured := 0

@onready var _world: KitWorld2D = $World
@onready var _rim: Line2D = $Rim
@onready var _status: Label = $Status


func _ready() -> void:
	for i: int in 49:
		_rim.add_point(Vector2(640, 190) + Vector2.from_angle(PI - PI * i / 48) * Vector2(560, 490))
	var bowl := KitChainCollider2D.new()
	bowl.points = _rim.points
	bowl.one_sided = true
	_world.spawn([bowl])


func _physics_process(_delta: float) -> void:
	if _poured < BODIES and Engine.get_physics_frames() % 2 == 0:
		_pour_row()
	if Input.is_mouse_button_pressed(MOUSE_BUTTON_LEFT):
		_push(get_local_mouse_position())
	# What splashes over the rim would fall for ever.
	for entity: KitEntity in _world.overlap_shape(gutter, Vector2(640, 1400)):
		entity.despawn()
		_poured -= 1


func _process(_delta: float) -> void:
	var milliseconds := _world.get_step_time() * 1000.0
	_status.text = "%d bodies\n%.1f ms a step" % [_poured, milliseconds]


func _pour_row() -> void:
	var positions := PackedVector2Array()
	var colors := PackedColorArray()
	for i: int in mini(PER_ROW, BODIES - _poured):
		positions.append(SPOUT + Vector2((i - PER_ROW / 2.0) * 11.0 + randf(), 0.0))
		colors.append(
			Color.from_ok_hsl(float(_poured) / BODIES * 0.7 + 0.05, 0.9, randf_range(0.6, 0.75))
		)
	_world.spawn_batch([ball], positions).write(KitSprite2D, &"modulate", colors)
	_poured += positions.size()


func _push(from: Vector2) -> void:
	for entity: KitEntity in _world.overlap_shape(hand, from):
		var body: KitRigidBody2D = entity.get_component(KitRigidBody2D)
		if body:
			body.apply_central_force(from.direction_to(entity.transform.position) * PUSH_STRENGTH)

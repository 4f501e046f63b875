extends KitBehaviour
## Runs, jumps, drops through ledges and pushes crates.

const GRAVITY := 1800.0
const PUSH := 60.0

@export var speed := 320.0
@export var jump_speed := 720.0

var _character: KitCharacter2D
var _start: Vector2


func _on_create() -> void:
	_character = entity.get_component(KitCharacter2D)
	_start = entity.transform.position


func _on_update(delta: float) -> void:
	var direction := Input.get_axis("ui_left", "ui_right")
	_character.velocity.x = direction * speed
	_character.velocity.y += GRAVITY * delta
	if _character.is_on_floor():
		if Input.is_action_just_pressed("ui_accept"):
			_character.velocity.y = -jump_speed
		elif Input.is_action_just_pressed("ui_down"):
			entity.transform.position.y += 1.0
	_character.move_and_slide()

	if direction != 0.0:
		var sprite: KitSprite2D = entity.get_component(KitSprite2D)
		sprite.flip_h = direction < 0.0
	_push(_character.get_wall_entity())
	if entity.transform.position.y > 900.0:
		_character.velocity = Vector2.ZERO
		entity.transform.teleport(_start)


func _push(wall: KitEntity) -> void:
	if wall and wall.has_component(KitRigidBody2D):
		var body: KitRigidBody2D = wall.get_component(KitRigidBody2D)
		body.apply_central_impulse(-_character.get_wall_normal() * PUSH)

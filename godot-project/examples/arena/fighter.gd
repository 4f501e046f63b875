extends KitBehaviour
## Moves and fires by its player's input. It has no code for the network.

const BALL_LAYER := 2

@export var ball: KitPrefab
@export var shot_sound: AudioStream
@export var speed := 240.0
@export var health := 5
@export var max_health := 5

var player := 0

var _is_loaded := true


func _on_update(_delta: float) -> void:
	var input: Dictionary = KitRollback.of(world).get_input(player)
	var move: Vector2 = input.move
	(get_component(KitRigidBody2D) as KitRigidBody2D).linear_velocity = move.limit_length() * speed
	if move:
		transform.rotation = move.angle()
	if input.fire and _is_loaded:
		_fire()


func _on_collision_started(contact: KitContact2D) -> void:
	if contact.other_collider.collision_layer == BALL_LAYER:
		contact.other.despawn()
		(get_component(KitSprite2D) as KitSprite2D).flash(Color.WHITE, 0.15)
		health -= 1
		if health == 0:
			health = max_health
			transform.teleport(Vector2(KitRandom.of(world).randf_range(-260.0, 260.0), -210.0))


func reload() -> void:
	_is_loaded = true


func _fire() -> void:
	_is_loaded = false
	entity.after(0.2, reload)
	var aim := Vector2.from_angle(transform.rotation + KitRandom.of(world).randf_range(-0.1, 0.1))
	var shot := world.spawn([ball], transform.position + aim * 32.0)
	(shot.get_component(KitRigidBody2D) as KitRigidBody2D).linear_velocity = aim * 620.0
	(shot.get_component(KitSprite2D) as KitSprite2D).modulate = _color()
	KitRollback.of(world).once(_play_shot)


func _color() -> Color:
	return (get_component(KitSprite2D) as KitSprite2D).modulate


func _play_shot() -> void:
	Sounds.play(shot_sound, -12.0)

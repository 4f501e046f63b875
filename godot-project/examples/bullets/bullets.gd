extends Node2D
## A turret holds off a crowd. Neither the enemies nor the bullets are nodes or rigid bodies.

const Enemy := preload("enemy.gd")

const CROWD := 2500
const ENEMY_LAYER := 2

@export var enemy: KitPrefab
@export var bullet: KitPrefab

var _defeated := 0

@onready var _world: KitWorld2D = $World
@onready var _turret: Node2D = $World/Turret
@onready var _status: Label = $Status
@onready var _enemies: KitQuery = _world.query([Enemy])


func _ready() -> void:
	var bullets := _world.query([KitMotion2D]).without([Enemy])
	_enemies.watch_collisions(bullets).started.connect(_on_enemy_hit)


func _physics_process(_delta: float) -> void:
	var arrivals := PackedVector2Array()
	for i: int in CROWD - _enemies.count():
		arrivals.append(Vector2.from_angle(randf() * TAU) * randf_range(320.0, 800.0))
	_world.spawn_batch([enemy], arrivals).fill(KitSteering2D, &"target_position", _turret.position)

	var closest := _world.nearest(_turret.position, 400.0, ENEMY_LAYER)
	if closest:
		_turret.look_at(_world.to_global(closest.transform.position))
		_fire()
	_status.text = "%d entities\n%d defeated" % [_world.entity_count(), _defeated]


func _fire() -> void:
	var muzzles := PackedVector2Array()
	var velocities := PackedVector2Array()
	for i: int in 8:
		var direction := Vector2.from_angle(_turret.rotation + randfn(0.0, 0.5))
		muzzles.append(_turret.position + direction * 20.0)
		velocities.append(direction * randf_range(400.0, 500.0))
	_world.spawn_batch([bullet], muzzles).write(KitMotion2D, &"velocity", velocities)


func _on_enemy_hit(contact: KitContact2D) -> void:
	var victim: Enemy = contact.entity.get_component(Enemy)
	victim.health -= 1
	if victim.health == 0:
		_defeated += 1
		contact.entity.despawn()

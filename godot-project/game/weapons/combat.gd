extends Node
## Turns collisions into damage. The world picks out the pairs that matter.

signal mite_hurt(mite: KitEntity, damage: int)
signal mite_destroyed(kind: MiteKind, at: Vector2)
signal hero_bitten

## What a bite costs the mite. Only the large ones survive it.
const RECOIL_DAMAGE := 30
const RECOIL_SPEED := 330.0

@export var world: KitWorld2D
@export var hero: Hero


func _ready() -> void:
	var mites := world.query([Mite])
	var weapons := world.query([Weapon])
	weapons.watch_collisions(mites).started.connect(_on_mite_struck)
	weapons.watch_collisions(world.query([KitRigidBody2D])).started.connect(_on_prop_struck)
	mites.watch_collisions(world.query([Thrusters])).started.connect(_on_hero_reached)


func _on_mite_struck(contact: KitContact2D) -> void:
	var weapon: Weapon = contact.entity.get_component(Weapon)
	_hurt(contact.other, roundi(weapon.damage * hero.progress.random.randf_range(1.0, 1.25)))


func _on_prop_struck(contact: KitContact2D) -> void:
	var weapon: Weapon = contact.entity.get_component(Weapon)
	var body: KitRigidBody2D = contact.other.get_component(KitRigidBody2D)
	body.apply_central_impulse(-contact.normal * weapon.push)


func _on_hero_reached(contact: KitContact2D) -> void:
	if hero.health.points == 0:
		return
	var mite: Mite = contact.entity.get_component(Mite)
	var motion: KitMotion2D = contact.entity.get_component(KitMotion2D)
	motion.velocity = contact.normal * RECOIL_SPEED
	hero.change_health(-mite.kind.bite)
	hero_bitten.emit()
	_hurt(contact.entity, RECOIL_DAMAGE)


func _hurt(entity: KitEntity, damage: int) -> void:
	var health: Health = entity.get_component(Health)
	health.points -= damage
	mite_hurt.emit(entity, damage)
	if health.points <= 0:
		var mite: Mite = entity.get_component(Mite)
		hero.progress.kills += 1
		hero.progress.score += mite.kind.score
		mite_destroyed.emit(mite.kind, entity.transform.position)
		entity.despawn()

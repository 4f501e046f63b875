extends Node
## Turns the world's collisions into damage.

signal mite_destroyed(kind: MiteKind, at: Vector2)

@export var hero: Hero


func hurt(entity: KitEntity, damage: int) -> void:
	var mite: Mite = entity.get_component(Mite)
	mite.health -= damage
	if mite.health <= 0:
		hero.progress.kills += 1
		hero.progress.score += mite.kind.score
		destroy(entity)


func destroy(entity: KitEntity) -> void:
	var mite: Mite = entity.get_component(Mite)
	mite_destroyed.emit(mite.kind, entity.transform.position)
	entity.despawn()


func knock(target: KitEntity, impulse: Vector2) -> void:
	var body: KitRigidBody2D = target.get_component(KitRigidBody2D)
	if body:
		body.apply_central_impulse(impulse)
	var explosive: Explosive = target.get_component(Explosive)
	if explosive:
		explosive.is_lit = true


func _strike(attacker: KitEntity, target: KitEntity) -> void:
	var weapon: Weapon = attacker.get_component(Weapon)
	if not weapon:
		return
	var is_mite := target.has_component(Mite)
	if is_mite:
		hurt(target, weapon.damage)
	else:
		knock(target, Vector2.from_angle(attacker.transform.rotation) * weapon.push)
	if weapon.hits > 0:
		weapon.hits -= 1
		if weapon.hits == 0 or not is_mite:
			attacker.despawn()


func _on_world_collision_started(contact: KitContact2D) -> void:
	_strike(contact.entity, contact.other)
	_strike(contact.other, contact.entity)

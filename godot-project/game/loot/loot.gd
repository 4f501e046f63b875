extends Node
## Drops pickups, and hands out what they hold. Their KitSteering2D draws them to the hero.

signal collected(pickup: Pickup, at: Vector2)

@export var world: KitWorld2D
@export var hero: Hero


func _ready() -> void:
	world.query([Pickup]).watch_collisions(world.query([Thrusters])).started.connect(_on_touched)


func _on_combat_mite_destroyed(kind: MiteKind, at: Vector2) -> void:
	var prefab := kind.drops.roll(hero.progress.random)
	if prefab:
		world.spawn([prefab], at)


func _on_touched(contact: KitContact2D) -> void:
	if hero.health.points == 0:
		return
	var pickup: Pickup = contact.entity.get_component(Pickup)
	hero.progress.score += pickup.score
	hero.change_health(pickup.health)
	hero.gun.upgrade(pickup.bolts)
	if pickup.attachment:
		hero.entity.spawn_child([pickup.attachment])
	collected.emit(pickup, hero.position)
	contact.entity.despawn()

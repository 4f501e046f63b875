extends KitSystem
## Drops pickups, draws them to the hero, and hands out what they hold.

signal collected(pickup: Pickup, at: Vector2)

@export var hero: Hero
## Pickups inside this shape around the hero fly to it.
@export var magnet: KitCollider2D
@export_custom(PROPERTY_HINT_NONE, "suffix:px/s") var magnet_speed := 420.0
## Pickups land no further than this from the centre, so that the hero can reach them.
@export_custom(PROPERTY_HINT_NONE, "suffix:px") var floor_radius := 600.0


func _on_update(delta: float) -> void:
	for entity: KitEntity in world.overlap_shape(magnet, hero.position, Layers.PICKUPS):
		var place := entity.transform.position
		entity.transform.position = place.move_toward(hero.position, magnet_speed * delta)


func _on_combat_mite_destroyed(kind: MiteKind, at: Vector2) -> void:
	var prefab := kind.drops.roll(hero.progress.random)
	if prefab:
		world.spawn([prefab], at.limit_length(floor_radius))


func _on_hero_collision_started(contact: KitContact2D) -> void:
	var pickup: Pickup = contact.other.get_component(Pickup)
	if not pickup or hero.health.points == 0:
		return
	hero.progress.score += pickup.score
	hero.health.change(pickup.health)
	hero.gun.upgrade(pickup.bolts)
	if pickup.releases:
		world.spawn([pickup.releases], hero.position)
	collected.emit(pickup, hero.position)
	contact.other.despawn()

class_name SceneGuard
extends KitBehaviour
## Writes down its callbacks, and whom it guards during each.

static var calls := []

@export var drops_loot := false
@export_storage var ward: KitEntity


func _on_create():
	calls.append("create %s for %s" % [entity.name, ward.name if ward else "nobody"])


func _on_destroy():
	calls.append("destroy %s" % entity.name)
	if drops_loot:
		entity.world.spawn([])

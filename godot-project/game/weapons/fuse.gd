class_name Fuse
extends KitBehaviour
## Despawns its entity a moment after a weapon has touched it.

@export_custom(PROPERTY_HINT_NONE, "suffix:s") var seconds := 0.2

var _is_lit := false


func _on_collision_started(contact: KitContact2D) -> void:
	if _is_lit or not contact.other.has_component(Weapon):
		return
	_is_lit = true
	var sprite: KitSprite2D = get_component(KitSprite2D)
	sprite.flash(Color.WHITE, seconds * 2.0)
	entity.after(seconds, _burn_out)


func _burn_out() -> void:
	entity.despawn()

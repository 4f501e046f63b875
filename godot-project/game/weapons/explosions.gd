extends KitSystem
## Burns the fuses down, and finds what each blast reaches.

signal exploded(at: Vector2, radius: float)
signal mite_caught(entity: KitEntity, damage: int)
signal prop_caught(entity: KitEntity, impulse: Vector2)

var _reach := KitCircleCollider2D.new()


func _ready() -> void:
	query = world.query([Explosive])


func _on_update(delta: float) -> void:
	for entity: KitEntity in query:
		var explosive: Explosive = entity.get_component(Explosive)
		if explosive.is_lit:
			explosive.fuse -= delta
			if explosive.fuse <= 0.0:
				_explode(explosive, entity.transform.position)
				entity.despawn()


func _explode(explosive: Explosive, at: Vector2) -> void:
	_reach.radius = explosive.radius
	for mite: KitEntity in world.overlap_shape(_reach, at, Layers.MITES):
		mite_caught.emit(mite, explosive.damage)
	for prop: KitEntity in world.overlap_shape(_reach, at, Layers.PROPS):
		prop_caught.emit(prop, at.direction_to(prop.transform.position) * explosive.push)
	exploded.emit(at, explosive.radius)

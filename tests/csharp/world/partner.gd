extends KitComponent
## The GDScript side of the C# world tests: a component, and code that acts on what C# hands over.

@export var health := 3


static func push(target: KitEntity, impulse: Vector2) -> void:
	var body: KitRigidBody2D = target.get_component(KitRigidBody2D)
	body.apply_central_impulse(impulse)


static func spawn(world: KitWorld2D, template: Resource) -> KitEntity:
	return world.spawn([template])


static func double_points(world: KitWorld2D, type: Script) -> void:
	var query := world.query([type])
	var points: PackedInt64Array = query.read(type, &"Points")
	for i in points.size():
		points[i] *= 2
	query.write(type, &"Points", points)


static func remove(target: KitEntity, type: String) -> bool:
	var component := target.get_component(type)
	return component.entity == target and target.remove_component(component)

extends "world_case.gd"
## Builds each thing twice, as an entity and as one of Godot's own physics nodes, to compare them.
## `FERROKIT_SEED` picks other random scenes.


## An entity, and the node that should behave like it.
class Twin:
	var kind: String
	var entity: KitEntity
	var node: CollisionObject2D
	## Null unless it is a character.
	var character: KitCharacter2D

	func _to_string() -> String:
		var shape := entity.get_component(KitCollider2D).get_class()
		var layers := [node.collision_layer, node.collision_mask]
		return "%s %s %s at %s, its node at %s" % [kind, shape, layers, position(), node.position]

	func position() -> Vector2:
		return entity.transform.position

	func set_layers(layer: int, mask: int):
		for each in [node, entity.get_component(KitCollider2D)]:
			each.collision_layer = layer
			each.collision_mask = mask

	func set_velocity(velocity: Vector2):
		if character:
			set_both("velocity", velocity)
		else:
			node.linear_velocity = velocity
			entity.get_component(KitRigidBody2D).linear_velocity = velocity

	## Sets a property that characters of both kinds have.
	func set_both(property: String, value):
		node.set(property, value)
		character.set(property, value)

	func move_and_slide():
		if character:
			node.move_and_slide()
			character.move_and_slide()

	func teleport(to: Vector2, angle := 0.0):
		node.transform = Transform2D(angle, to)
		entity.transform.rotation = angle
		entity.transform.teleport(to)

	## Whether its node is an area that has found the other's node.
	func senses(other: Twin) -> bool:
		if node is not Area2D:
			return false
		return node.overlaps_area(other.node) or node.overlaps_body(other.node)


func before_each():
	super()
	world.gravity = Vector2.ZERO
	seed(int(OS.get_environment("FERROKIT_SEED")))


## Waits for Godot's physics, and steps the world as far.
func tick():
	await get_tree().physics_frame
	steps()


## `shape` is a collider and the node that stands for it.
func twin(kind: String, shape: Array, at := Vector2.ZERO) -> Twin:
	var made := Twin.new()
	var parts := [shape[0]]
	made.kind = kind
	match kind:
		"static":
			made.node = StaticBody2D.new()
		"kinematic":
			made.node = make(AnimatableBody2D, {sync_to_physics = false})
			parts.append(make(KitRigidBody2D, {body_type = KitRigidBody2D.KINEMATIC}))
		"dynamic":
			var free := {gravity_scale = 0.0, linear_damp_mode = RigidBody2D.DAMP_MODE_REPLACE}
			made.node = make(RigidBody2D, free)
			parts.append(KitRigidBody2D.new())
		"character":
			made.node = CharacterBody2D.new()
			parts.append(KitCharacter2D.new())
		"sensor":
			made.node = Area2D.new()
			shape[0].sensor = true
	made.node.position = at
	made.node.add_child(shape[1])
	add_child(made.node)
	made.entity = world.spawn(parts, at)
	made.character = made.entity.get_component(KitCharacter2D)
	return made


func slab(size: Vector2) -> Array:
	return _shapes(KitBoxCollider2D, RectangleShape2D, {size = size})


func disc(radius: float) -> Array:
	return _shapes(KitCircleCollider2D, CircleShape2D, {radius = radius})


func outline(points: PackedVector2Array) -> Array:
	return [
		make(KitPolygonCollider2D, {points = points}), make(CollisionPolygon2D, {polygon = points})
	]


## A box, a circle or a capsule that reaches between `least` and `most` from its centre.
func random_shape(least: float, most: float) -> Array:
	var radius := randf_range(least, most)
	var half_height := randf_range(radius, most)
	match randi() % 3:
		0:
			return slab(Vector2(radius, half_height) * 2)
		1:
			return disc(radius)
	return _shapes(
		KitCapsuleCollider2D, CapsuleShape2D, {radius = radius, height = half_height * 2}
	)


func _shapes(collider_type, shape_type, properties: Dictionary) -> Array:
	var node = make(CollisionShape2D, {shape = make(shape_type, properties)})
	return [make(collider_type, properties), node]

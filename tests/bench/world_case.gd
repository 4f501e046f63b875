extends Benchmark
## What the benchmarks of the world share.

var texture := ImageTexture.create_from_image(Image.create(8, 8, false, Image.FORMAT_RGBA8))


func make(type, properties := {}):
	var made = type.new()
	for property in properties:
		made.set(property, properties[property])
	return made


## The view is zoomed far out, or the world would leave its sprites undrawn.
func new_world(properties := {}) -> KitWorld2D:
	var screen := get_viewport().get_visible_rect()
	get_viewport().canvas_transform = Transform2D(0.0, screen.size / 1e6, 0.0, screen.get_center())
	var world = make(KitWorld2D, properties)
	add_child(world)
	return world


func new_level() -> Node2D:
	var level := Node2D.new()
	add_child(level)
	return level


func sprite() -> KitSprite2D:
	return make(KitSprite2D, {texture = texture})


## Rows of points from the origin upwards. Every other row is shifted, so that nothing balances.
func grid(count: int, columns: int, spacing: float) -> PackedVector2Array:
	var points := PackedVector2Array()
	for i in count:
		var row := floori(float(i) / columns)
		points.append(Vector2(i % columns - columns * 0.5 + row % 2 * 0.3, -row - 0.5) * spacing)
	return points


## The mean time of whole frames with this in the tree, which it then leaves.
func frames_of(node: Node, count: int) -> float:
	var time := await frame_ms(count)
	node.free()
	return time


func body_node(shape: Shape2D, type = RigidBody2D) -> PhysicsBody2D:
	var body = type.new()
	for child in [make(CollisionShape2D, {shape = shape}), make(Sprite2D, {texture = texture})]:
		body.add_child(child)
		child.owner = body
	return body

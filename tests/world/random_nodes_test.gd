extends "like_godot_case.gd"
## Random scenes of Godot's bodies and areas against Godot's own physics.

var level: Node2D


func length() -> float:
	return dice.randf_range(8, 40)


## A star, so it may be concave, but never crosses itself.
func outline() -> PackedVector2Array:
	var points := PackedVector2Array()
	var count := dice.randi_range(4, 9)
	for i in count:
		points.append(Vector2.from_angle(TAU * i / count) * length())
	return points


func random_shape() -> Shape2D:
	var hull := Geometry2D.convex_hull(outline())
	var shapes := [
		make(RectangleShape2D, {size = Vector2(length(), length()) * 2}),
		make(CircleShape2D, {radius = length()}),
		make(CapsuleShape2D, {radius = length() / 2, height = 40 + length()}),
		make(ConvexPolygonShape2D, {points = hull.slice(1)}),
		make(SegmentShape2D, {a = random_point(50), b = random_point(50)}),
		make(ConcavePolygonShape2D, {segments = outline().slice(0, 4)}),
	]
	return pick(shapes)


func random_part() -> Node2D:
	var part: Node2D = make(CollisionShape2D, {shape = random_shape()})
	if dice.randf() < 0.25:
		part.free()
		part = make(CollisionPolygon2D, {polygon = outline(), build_mode = pick([0, 0, 1])})
	part.transform = random_transform(25)
	part.disabled = dice.randf() < 0.1
	return part


func add_object():
	var type = pick([StaticBody2D, StaticBody2D, AnimatableBody2D, CharacterBody2D, Area2D])
	var object: CollisionObject2D = make(
		type, {collision_layer = pick([1, 2, 3]), collision_mask = 0, sync_to_physics = false}
	)
	object.transform = random_transform(250)
	for i in dice.randi_range(1, 3):
		object.add_child(random_part())
	pick(level.get_children().slice(1)).add_child(object)


func change_something():
	var object: CollisionObject2D = pick(level.find_children("", "CollisionObject2D", true, false))
	var part: Node2D = pick(object.get_children())
	match dice.randi() % 12:
		0:
			object.free()
			add_object()
		1:
			object.transform = random_transform(250)
		2:
			object.get_parent().transform = random_transform(30)
		3:
			object.collision_layer = pick([0, 1, 2, 3])
		4:
			object.process_mode = pick([PROCESS_MODE_INHERIT, PROCESS_MODE_DISABLED])
		5:
			object.reparent(pick(level.get_children().slice(1)))
		6:
			part.free()
			object.add_child(random_part())
		7:
			part.transform = random_transform(25)
		8:
			part.disabled = not part.disabled
		9:
			part.set("shape", random_shape())
			part.set("polygon", outline())
		10:
			if part is CollisionShape2D:
				part.shape.set("radius", length() / 2)
				part.shape.set("size", Vector2(length(), length()))
				part.shape.set("a", random_point(50))
		11:
			pick(world.query([KitNodeBody2D]).entities()).despawn()


func test_rays_and_points_find_what_they_do_in_godot():
	for play in 10:
		reseed(play)
		level = Node2D.new()
		level.add_child(KitNodeColliders2D.new())
		for i in 3:
			level.add_child(make(Node2D, {transform = random_transform(30)}))
		for i in 20:
			add_object()
		world.transform = Transform2D(pick([0.0, 0.5]), random_point(50))
		pick([self, world]).add_child(level)
		var snapshots := []
		for turn in 8:
			await compare(300, 80, "play %d, turn %d" % [play, turn])
			for i in 8:
				change_something()
			snapshots.append(world.snapshot())
			if dice.randf() < 0.5:
				steps(dice.randi() % 2)
				world.restore(pick(snapshots))
		level.free()
		steps()
		check_eq(world.entity_count(), 0)
	check(hits > 1500, "%d hits" % hits)

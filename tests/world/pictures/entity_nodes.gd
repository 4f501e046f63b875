extends "studio.gd"
## What entity nodes look like beside Sprite2D nodes, and how they move in slow motion.

var _texture := plain(Color.WHITE)


func add_sprite(parent: Node2D, is_entity: bool) -> Node2D:
	var node: Node2D = make(Sprite2D, {texture = _texture})
	if is_entity:
		node.free()
		node = make(KitEntity2D, {components = [make(KitSprite2D, {texture = _texture})]})
	node.position = Vector2(20, 16)
	parent.add_child(node)
	return node


## Each side has a plain node, a sprite in that, and another sprite in the first.
func test_visible_and_modulate_show_as_on_sprite_nodes() -> void:
	var sides := []
	for top: Node2D in [KitWorld2D.new(), Node2D.new()]:
		new_viewport(top)
		top.add_child(Node2D.new())
		var outer := add_sprite(top.get_child(0), top is KitWorld2D)
		sides.append([top.get_child(0), outer, add_sprite(outer, top is KitWorld2D)])
	var world: KitWorld2D = sides[0][0].get_parent()
	var sum := world.checksum()
	var random := RandomNumberGenerator.new()
	random.seed = 1
	for turn in 40:
		var color := Color(random.randf_range(0.4, 1.0), random.randf_range(0.4, 1.0), 1.0)
		var at := random.randi() % 3
		var kind := random.randi() % 3
		for nodes: Array in sides:
			match kind:
				0:
					nodes[at].modulate = color
				1:
					nodes[at].set_modulate(color)
				2:
					nodes[at].visible = color.r > 0.55
		var ours := await picture_of(world)
		var theirs: Image = sides[1][0].get_viewport().get_texture().get_image()
		for point: Vector2i in [Vector2i(20, 16), Vector2i(40, 32)]:
			check_color(ours, point, theirs.get_pixelv(point), "turn %d" % turn)
	check(world.checksum() == sum, "looks are outside the checksum")


## A step takes the entity 16 px, and there are four frames to a step.
func test_sprites_and_nodes_move_evenly_in_slow_motion() -> void:
	for is_interpolated: bool in [false, true]:
		physics_interpolation = is_interpolated
		Engine.physics_ticks_per_second = 30 if is_interpolated else 60
		for is_node: bool in [false, true]:
			var world: KitWorld2D = make(
				KitWorld2D, {speed_scale = 0.5 if is_interpolated else 0.25}
			)
			new_viewport(world)
			var node: KitEntity2D = add_sprite(world, true)
			if is_node:
				node.entity.remove_component(KitSprite2D)
				add_sprite(node, false)
			var velocity := Vector2(16.0 * Engine.physics_ticks_per_second, 0)
			node.entity.add_component(make(KitMotion2D, {velocity = velocity}))
			var places := []
			for frame in 20:
				places.append((await picture_of(world)).get_used_rect().position.x)
			var moves := range(14, 20).map(func(it): return places[it] - places[it - 1])
			check(moves == [4, 4, 4, 4, 4, 4], "%s: %s" % [[is_interpolated, is_node], moves])
			await process_frame
			check(node.position == node.entity.transform.position, "scripts see the true place")
			world.get_viewport().free()

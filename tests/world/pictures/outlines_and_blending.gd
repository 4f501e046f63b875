extends "studio.gd"
## Debug outlines, edited atlases, and the blending of moves between ticks.


func covered(node: Node) -> Rect2i:
	return (await picture_of(node)).get_used_rect()


func test_colliders_are_outlined_while_debug_draw_is_on() -> void:
	var world := new_world()
	world.spawn([make(KitBoxCollider2D, {size = Vector2(40, 20)})], Vector2(100.5, 50.5))
	for is_on: bool in [false, true, false]:
		world.debug_draw = is_on
		var size := (await covered(world)).size
		check(size == Vector2i(41, 21) * int(is_on), "the outline covers %s" % size)


func test_still_sprite_follows_its_atlas_region() -> void:
	var world := new_world()
	var atlas: AtlasTexture = make(AtlasTexture, {atlas = plain(Color.RED, Vector2i(32, 16))})
	world.spawn([make(KitSprite2D, {texture = atlas})], Vector2(100, 100))
	for width: int in [8, 16]:
		atlas.region = Rect2(0, 0, width, 4)
		check((await covered(world)).size == Vector2i(width, 4), "a region of %d" % width)


func test_sprites_and_their_nodes_move_evenly_at_four_frames_to_a_tick() -> void:
	physics_interpolation = true
	Engine.physics_ticks_per_second = 15
	var texture := plain(Color.RED)
	for is_node: bool in [false, true]:
		var world := KitWorld2D.new()
		var node: KitEntity2D = make(KitEntity2D, {position = Vector2(20, 20)})
		node.components.append(make(KitMotion2D, {velocity = Vector2(240, 0)}))
		if is_node:
			node.add_child(make(Sprite2D, {texture = texture}))
		else:
			node.components.append(make(KitSprite2D, {texture = texture}))
		world.add_child(node)
		new_viewport(world)
		var places := []
		for frame in 20:
			places.append((await covered(world)).position.x)
		var moves := range(14, 20).map(func(it): return places[it] - places[it - 1])
		check(moves == [4, 4, 4, 4, 4, 4], "it moves by %s" % [moves])

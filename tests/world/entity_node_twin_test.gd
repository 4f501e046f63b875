extends "entity_node_case.gd"
## Does random things to a tree of entity nodes, and the same to a twin tree of Godot's own nodes.

var random := RandomNumberGenerator.new()
var twins := {}


func add_pair(parent: Node2D):
	var place := {position = vector(), rotation = random.randf_range(-3, 3)}
	if random.randi() % 3 == 0:
		twins[holder(place, parent)] = holder(place, twins[parent])
	else:
		var mode := {sync_mode = int(random.randi() % 4 == 0)}
		twins[node([], place.merged(mode), parent)] = holder(place, twins[parent])


func vector() -> Vector2:
	return Vector2(random.randf_range(-100, 100), random.randf_range(-100, 100))


func pick() -> Node2D:
	return twins.keys()[random.randi() % twins.size()]


func act(ours: Node2D, twin: Node2D):
	var other := pick()
	var can_move := other != ours and not ours.is_ancestor_of(other)
	var value := vector()
	var pairs := [[ours, other], [twin, twins[other]]]
	match random.randi() % 10:
		0:
			pairs.map(func(it): it[0].position = value)
		1:
			pairs.map(func(it): it[0].global_position = value)
		2:
			pairs.map(func(it): it[0].rotate(value.x))
		3:
			pairs.map(func(it): it[0].scale = Vector2.ONE * (1.0 + value.x / 400.0))
		4 when can_move:
			pairs.map(func(it): it[0].reparent(it[1], value.x > 0))
		5 when can_move:
			for it in pairs:
				it[0].get_parent().remove_child(it[0])
				it[0].position = value
				it[1].add_child(it[0])
		6:
			var mode := Node.PROCESS_MODE_DISABLED if value.x > 30 else Node.PROCESS_MODE_INHERIT
			pairs.map(func(it): it[0].process_mode = mode)
		7 when ours is KitEntity2D and ours.sync_mode == KitEntity2D.NODE_FOLLOWS_ENTITY:
			ours.entity.transform.position = value
			twin.global_position = value
			check_near(ours.global_position, value, 0.01, "the node follows at once")
		8 when value.x > 50:
			for each in [ours] + ours.find_children("*", "", true, false):
				twins.erase(each)
			pairs.map(func(it): it[0].free())
		9 when ours is KitEntity2D:
			ours.sync_mode = 1 - ours.sync_mode


func compare():
	var count := 0
	for ours in twins:
		var twin: Node2D = twins[ours]
		check_near(ours.global_position, twin.global_position, 0.05, "the node")
		if ours is KitEntity2D:
			count += 1
			var transform: KitTransform2D = world.find_by_uuid(ours.get_meta(&"uuid")).transform
			check_near(transform.position, twin.global_position, 0.05, "the entity")
			check_near(angle_difference(transform.rotation, twin.global_rotation), 0.0, 0.001)
			check_near(transform.scale, twin.global_scale, 0.001)
			check_eq(transform.entity.is_enabled_in_tree(), twin.can_process())
	check_eq(world.entity_count(), count)


func test_entities_are_where_nodes_would_be():
	for number in 6:
		random.seed = number
		world.free()
		world = new_world()
		twins = {world: holder({}, self)}
		for turn in 150:
			while twins.size() < 12:
				add_pair(pick())
				if twins.keys().back() is KitEntity2D:
					twins.keys().back().set_meta(&"uuid", twins.keys().back().entity.uuid)
			var ours := pick()
			if ours != world:
				act(ours, twins[ours])
			steps()
			compare()

extends "world_case.gd"
## Parents and children, against the same tree of nodes.

const Spy := preload("spy.gd")

var calls := []


func spy(listener := func(_what, _behaviour, _argument): pass) -> KitBehaviour:
	var noting := func(what, behaviour, argument):
		if what != "update":
			calls.append("%s %s" % [what, behaviour.entity.name])
		listener.call(what, behaviour, argument)
	return make(Spy, {listener = noting})


func named(entity: KitEntity, entity_name: String) -> KitEntity:
	entity.name = entity_name
	return entity


func prefab(components: Array, children := [], prefab_name := "") -> KitPrefab:
	return make(
		KitPrefab, {components = components, children = children, resource_name = prefab_name}
	)


func at(position: Vector2, rotation := 0.0) -> KitTransform2D:
	return make(KitTransform2D, {position = position, rotation = rotation})


func check_same(found: Transform2D, expected: Transform2D, label: String):
	var gaps := [found.x - expected.x, found.y - expected.y, (found.origin - expected.origin) / 20]
	check(gaps.all(func(gap): return gap.length() < 0.005), "%s: %s, %s" % [label, found, expected])


func test_random_family_is_where_the_same_nodes_are():
	for world_seed in 5:
		seed(world_seed)
		var entities: Array[KitEntity] = [world.spawn([])]
		var nodes: Array[Node2D] = [Node2D.new()]
		add_child(nodes[0])
		for turn in 200:
			change(entities, nodes)
			var i := randi() % entities.size()
			var place := entities[i].transform
			var label := "seed %d, turn %d" % [world_seed, turn]
			var global := Transform2D(place.rotation, place.scale, 0, place.position)
			check_same(global, nodes[i].global_transform, label)
			var local := Transform2D(
				place.local_rotation, place.local_scale, 0, place.local_position
			)
			check_same(local, nodes[i].transform, label)
			check_eq(entities[i].get_children().size(), nodes[i].get_child_count(), label)


## Makes one random change to both trees.
func change(entities: Array[KitEntity], nodes: Array[Node2D]):
	var i := randi() % entities.size()
	var other := randi() % entities.size()
	var point := Vector2(randf_range(-50, 50), randf_range(-50, 50))
	var angle := randf_range(-7, 7)
	var may_adopt := other != i and not nodes[i].is_ancestor_of(nodes[other])
	match randi() % 8:
		0 when entities.size() < 20:
			entities.append(entities[i].spawn_child([at(Vector2.ZERO, angle)], point))
			nodes.append(make(Node2D, {position = point, rotation = angle}))
			nodes[i].add_child(nodes[-1])
		1:
			entities[i].transform.position = point
			nodes[i].global_position = point
		2:
			entities[i].transform.local_position = point
			nodes[i].position = point
		3:
			var scale := Vector2(signf(point.x), signf(point.y)) * randf_range(0.8, 1.25)
			entities[i].transform.local_rotation = angle
			entities[i].transform.local_scale = scale
			nodes[i].rotation = angle
			nodes[i].scale = scale
		4 when may_adopt:
			entities[i].parent = entities[other]
			nodes[i].reparent(nodes[other])
		5 when may_adopt:
			entities[i].attach_to(entities[other], point)
			nodes[i].reparent(nodes[other], false)
			nodes[i].position = point
		6:
			entities[i].parent = null
			nodes[i].reparent(self)


func test_local_fields_are_columns_and_without_a_parent_the_plain_ones():
	var parent := world.spawn([at(Vector2(100, 0), PI / 2)])
	var child := parent.spawn_child([KitSprite2D.new()], Vector2(10, 0))
	var loner := world.spawn([KitSprite2D.new()], Vector2(1, 2))
	var sprites := world.query([KitSprite2D])
	sprites.add(KitTransform2D, "local_position", Vector2(5, 0))
	var locals := PackedVector2Array([Vector2(15, 0), Vector2(6, 2)])
	check_eq(sprites.read(KitTransform2D, "local_position"), locals)
	check_near(child.transform.position, Vector2(100, 15), 0.001)
	check_eq(loner.transform.position, Vector2(6, 2))
	sprites.fill(KitTransform2D, "local_scale", Vector2(2, 2))
	sprites.write(KitTransform2D, "local_rotation", PackedFloat32Array([0.5, 0.25]))
	check_near(child.transform.rotation, PI / 2 + 0.5, 0.001)
	check_eq([loner.transform.rotation, loner.transform.scale], [0.25, Vector2(2, 2)])
	check_eq(make(KitTransform2D, {local_position = Vector2.ONE}).position, Vector2.ONE)
	check_eq(world.spawn([child.transform]).transform.position, child.transform.position)


func test_sword_of_a_walking_character_is_never_stale_and_hears_of_its_own_hits():
	world.auto_step = true
	var hero := world.spawn([KitCharacter2D.new(), KitCircleCollider2D.new(), spy()])
	var blade = make(KitCircleCollider2D, {sensor = true})
	named(hero.spawn_child([blade, spy()], Vector2(15, 40)), "sword")
	world.spawn([KitBoxCollider2D.new()], Vector2(60, 40))
	calls.clear()
	var character: KitCharacter2D = hero.get_component(KitCharacter2D)
	for i in 30:
		await physics_frames(1)
		character.velocity = Vector2(300, 0)
		character.move_and_slide()
		var offset := hero.get_children()[0].transform.position - hero.transform.position
		check_near(offset, Vector2(15, 40), 0.001)
	check_eq(calls, ["started sword", "ended sword"])


func test_parent_hears_of_its_end_first_and_goes_last():
	var look := func(what, behaviour, _argument):
		if what == "destroy":
			var entity: KitEntity = behaviour.entity
			calls.append(
				[entity.parent.name if entity.parent else "", entity.get_children().size()]
			)
	var tank := named(world.spawn([spy(look)]), "tank")
	var turret := named(tank.spawn_child([spy(look)]), "turret")
	named(tank.spawn_child([spy(look)]), "shield")
	var barrel := named(turret.spawn_child([spy(look)]), "barrel")
	check(tank.find_child("barrel") == barrel and not tank.find_child("tank"))
	calls.clear()
	tank.despawn()
	check_eq(calls.slice(0, 4), ["destroy tank", ["", 2], "destroy turret", ["tank", 1]])
	check_eq(calls.slice(4), ["destroy barrel", ["turret", 0], "destroy shield", ["tank", 0]])
	check_eq([world.entity_count(), barrel.is_alive()], [0, false])


func test_dying_parent_can_drop_a_child_but_takes_no_new_one():
	var stranger := world.spawn([])
	var drop := func(what, behaviour, _argument):
		if what == "destroy":
			behaviour.entity.get_children()[1].parent = null
			behaviour.entity.spawn_child([])
			stranger.parent = behaviour.entity
	var goblin := world.spawn([spy(drop)], Vector2(5, 5))
	goblin.spawn_child([])
	var club := goblin.spawn_child([], Vector2(1, 0))
	goblin.despawn()
	check_errors(["parent is no longer alive", "parent is no longer alive"])
	check_eq(world.query([]).entities(), [stranger, club])
	check_eq(club.transform.position, Vector2(6, 5))


func test_child_can_despawn_its_parent_as_it_goes_or_hits():
	for when in ["destroy", "started"]:
		var take_along := func(what, behaviour, _argument):
			if what == when:
				behaviour.entity.parent.despawn()
		var parent := named(ball(Vector2.ZERO, [spy()]), "parent")
		var child := parent.spawn_child(
			[KitCircleCollider2D.new(), spy(take_along)], Vector2(0, 95)
		)
		child.name = "child"
		calls.clear()
		if when == "started":
			ground()
			steps(3)
		else:
			child.despawn()
		check_eq([calls.count("destroy parent"), calls.count("destroy child")], [1, 1], when)
		check(not parent.is_alive() and not child.is_alive())


func test_unfit_parent_gets_one_error_and_changes_nothing():
	var parent := world.spawn([])
	var child := parent.spawn_child([])
	var dead := world.spawn([])
	dead.despawn()
	var before := world.checksum()
	for row in [
		[parent, "circle"],
		[child, "circle"],
		[dead, "no longer alive"],
		[new_world().spawn([]), "another world"]
	]:
		parent.parent = row[0]
		check_error(row[1])
		parent.attach_to(row[0], Vector2.ONE)
		check_error(row[1])
	check(not dead.spawn_child([]).is_alive())
	check_error("no longer alive")
	child.attach_to(null)
	check_error("`parent`")
	parent.spawn_child([KitSprite2D.new(), KitSprite2D.new()])
	check_error("only one")
	check_eq(world.checksum(), before)


func test_chain_works_down_to_the_stated_depth():
	var top := world.spawn([spy()])
	var end := top
	for i in 1024:
		end = end.spawn_child([Spy.new()], Vector2.DOWN)
	check(not end.spawn_child([]).is_alive())
	check_error("1024")
	top.transform.position.x = 3.0
	check_eq(end.transform.position, Vector2(3, 1024))
	var copy := new_world()
	check(copy.from_data(world.to_data()).ok)
	check_eq(copy.query([]).entities()[-1].transform.position, Vector2(3, 1024))
	top.despawn()
	check_eq(world.entity_count(), 0)


func test_prefab_makes_its_family_at_each_position_and_starts_children_first():
	var barrel := prefab([at(Vector2(8, 0)), spy()], [], "barrel")
	var turret := prefab([at(Vector2(0, -5), PI / 2), spy()], [barrel], "turret")
	var tank := prefab([spy()], [turret, null, prefab([spy()], [], "shield")])
	var tanks := world.spawn_batch([tank], [Vector2(100, 0), Vector2(200, 0)]).entities()
	check_eq(calls.slice(0, 4), ["create barrel", "create turret", "create shield", "create "])
	check_eq([tanks.size(), world.entity_count()], [2, 8])
	check_near(tanks[1].find_child("barrel").transform.position, Vector2(200, 3), 0.001)
	check(
		(
			tanks[0].find_child("barrel").get_component(Spy)
			!= tanks[1].find_child("barrel").get_component(Spy)
		)
	)
	var escort := tanks[0].spawn_child([tank], Vector2(0, 50))
	check_near(escort.find_child("barrel").transform.position, Vector2(100, 53), 0.001)


func test_prefab_among_the_components_of_another_stands_for_its_own():
	var saw := prefab([at(Vector2.ONE), KitSprite2D.new()], [prefab([], [], "glint")], "saw")
	var saws := [10, 20].map(func(x): return prefab([saw, at(Vector2(x, 0))]))
	var children := world.spawn([prefab([], saws)]).get_children()
	check_eq(children.map(func(it): return it.transform.position.x), [10.0, 20.0])
	for child in children:
		check(
			child.name == "saw" and child.has_component(KitSprite2D) and child.find_child("glint")
		)


func test_prefab_keeps_its_children_in_a_file():
	var path := "user://tank.tres"
	ResourceSaver.save(prefab([], [prefab([at(Vector2(0, -5))], [], "turret")]), path)
	var tank := world.spawn([load(path)], Vector2(7, 7))
	check_eq(tank.find_child("turret").transform.position, Vector2(7, 2))


func test_endless_or_unfit_prefab_gets_one_error_and_spawns_nothing():
	var inner := prefab([])
	var outer := prefab([], [prefab([]), inner])
	inner.children.append(outer)
	var doubling := prefab([])
	for level in 60:
		doubling = prefab([], [doubling, doubling])
	var swelling := prefab([KitBoxCollider2D.new()])
	for level in 30:
		swelling = prefab([swelling, swelling])
	var closed := prefab([])
	closed.components.append(prefab([closed]))
	var unfit := prefab([], [prefab([]), prefab([KitSprite2D.new(), KitSprite2D.new()])])
	for row in [
		[outer, "contains itself"],
		[closed, "contains itself"],
		[doubling, "at most 10000"],
		[swelling, "at most 10000"],
		[unfit, "only one"]
	]:
		world.spawn([row[0]])
		check_error(row[1])
		world.spawn_batch([row[0]], [Vector2.ZERO, Vector2.ONE])
		check_error(row[1])
	check_eq(world.entity_count(), 0)
	inner.children.clear()
	closed.components.clear()


func test_family_comes_back_exactly_from_snapshots_files_and_data():
	seed(3)
	var entities: Array[KitEntity] = [world.spawn([])]
	var nodes: Array[Node2D] = [Node2D.new()]
	add_child(nodes[0])
	for turn in 400:
		change(entities, nodes)
	for i in entities.size():
		entities[i].enabled = i % 5 != 0
		if i % 3 == 0:
			entities[i].add_component(make(KitMotion2D, {velocity = Vector2(i, 9)}))
		elif i % 7 == 1:
			entities[i].add_component(KitRigidBody2D.new())
	var hidden := world.spawn([make(KitTransform2D, {scale = Vector2(0, 2)})], Vector2(3, 3))
	hidden.spawn_child([KitRigidBody2D.new()], Vector2(5, 5)).transform.position.x = 40.0
	hidden.spawn_child([]).transform.local_position = Vector2(9, 9)
	steps(5)
	var copies := [new_world(), new_world(), new_world(), new_world()]
	copies[0].restore(KitSnapshot.from_bytes(world.snapshot().to_bytes()))
	check(copies[1].from_data(world.to_data()).ok)
	for i in 2:
		var path: String = "user://family." + ["yaml", "json"][i]
		check(world.save_scene(path).ok and copies[2 + i].load_scene(path).ok)
	for turn in 2:
		for copy: KitWorld2D in copies:
			check_eq(copy.checksum(), world.checksum(), "copy %d" % copies.find(copy))
			copy.step(TICK)
		steps()


func test_copy_of_a_part_has_its_children_and_keeps_a_parent_that_is_there():
	var tank := world.spawn([at(Vector2(100, 0), PI / 2)])
	var turret := tank.spawn_child([KitSprite2D.new()], Vector2(10, 0))
	named(turret.spawn_child([], Vector2(5, 0)), "barrel")
	var data := world.query([KitSprite2D]).to_data()
	for into: KitWorld2D in [world, new_world()]:
		var copy: KitEntity = into.add_from_data(data, Vector2(1000, 0)).data.first()
		check(copy.parent == (tank if into == world else null))
		check_near(copy.find_child("barrel").transform.position, Vector2(1100, 15), 0.001)


func load_text(text: String) -> KitSaveResult:
	var file := FileAccess.open("user://family.yaml", FileAccess.WRITE)
	file.store_string("ferrokit_scene: 2\nentities:\n" + text)
	file.close()
	return world.load_scene("user://family.yaml")


func test_scene_file_places_a_child_by_either_kind_of_field_and_may_name_it_first():
	var result := load_text(
		"""
- {name: barrel, parent: turret, components: [KitTransform2D: {local_position: [8, 0]}]}
- {name: turret, parent: tank, enabled: false}
- {name: flag, parent: tank, components: [KitTransform2D: {position: [1, 2]}]}
- name: edited
  parent: tank
  components: [KitTransform2D: {position: [1, 2], local_position: [3, 0]}]
- {name: tank, components: [KitTransform2D: {local_position: [100, 0], scale: [2, 2]}]}
"""
	)
	check(result.ok, result.message)
	var places := {barrel = Vector2(116, 0), flag = Vector2(1, 2), edited = Vector2(106, 0)}
	for entity_name in places:
		var transform := world.find_by_name(entity_name).transform
		check_eq([transform.position, transform.scale], [places[entity_name], Vector2(2, 2)])
	var barrel := world.find_by_name("barrel")
	check(barrel.enabled and not barrel.is_enabled_in_tree())


func test_scene_file_with_an_unfit_parent_is_refused_at_its_line():
	var kept := world.spawn([])
	for row in [
		["- {name: a, parent: b}\n- {name: b, parent: a}", "circle"],
		["- {name: a}\n- {parent: nobody}", "no entity"],
		["- {name: a}\n- {enabled: 1}", "true or false"]
	]:
		var result := load_text(row[0])
		check(row[1] in result.message and "line 4" in result.message, result.message)
		check(not result.ok and kept.is_alive())
	var circle := [{name = "a", parent = "b"}, {name = "b", parent = "a"}]
	var lenient := world.from_data({ferrokit_scene = 2, entities = circle})
	check(lenient.ok and "circle" in lenient.message, lenient.message)
	check_eq([world.entity_count(), world.find_by_name("b").parent], [2, null])


func test_level_file_leaves_the_player_with_its_children_and_a_save_replaces_them():
	var sword := prefab([at(Vector2(0, -5))], [], "sword")
	var player = make(KitEntity2D, {prefab = prefab([], [sword]), position = Vector2(7, 7)})
	world.add_child(player)
	var entity: KitEntity = player.entity
	var saved := world.to_data()
	entity.parent = world.spawn([])
	check(load_text("- {name: cave}").ok)
	check(entity.is_alive() and entity.parent == null)
	check_eq(entity.find_child("sword").transform.position, Vector2(7, 2))
	check(world.from_data(saved).ok)
	check_eq([world.entity_count(), player.entity.get_children().size()], [2, 1])
	player.free()
	check_eq(world.entity_count(), 0)


func test_scale_of_zero_is_no_error_for_any_shape_and_the_size_comes_back():
	world.gravity = Vector2.ZERO
	for type in [
		KitBoxCollider2D,
		KitCircleCollider2D,
		KitCapsuleCollider2D,
		KitPolygonCollider2D,
		KitChainCollider2D
	]:
		var collider = make(type, {rotation = 0.4})
		var coin := world.spawn([KitRigidBody2D.new(), collider, KitPinJoint2D.new()])
		var body: KitRigidBody2D = coin.get_component(KitRigidBody2D)
		var inertia := body.get_inertia()
		var probe := KitCircleCollider2D.new()
		probe.radius = 2.0
		for scale in [Vector2.ZERO, Vector2(0, 1), Vector2(1e-9, -1e-9), Vector2.ONE]:
			coin.transform.scale = scale
			steps(2)
			check_eq(coin.transform.scale, scale)
			var hits := world.overlap_shape(probe, Vector2(5, 2))
			check_eq(hits.size(), 1 if scale == Vector2.ONE else 0, "%s at %s" % [collider, scale])
		check_near(body.get_effective_mass(), 1.0, 0.001)
		check_near(body.get_inertia(), inertia, 0.001)
		coin.despawn()

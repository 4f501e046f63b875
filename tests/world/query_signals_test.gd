extends "query_case.gd"

const Spy := preload("spy.gd")

var heard := []


class Builder:
	extends KitBehaviour
	var is_built := false

	func _on_create():
		world.spawn([])
		is_built = true


class Sparkler:
	extends KitComponent
	static var home: KitWorld2D
	var heat := 0:
		set(value):
			heat = value
			if is_instance_valid(home):
				home.spawn([])


## Writes down each signal.
func listen(query: KitQuery) -> KitQuery:
	query.entered.connect(func(it): heard.append(["in", it]))
	query.exited.connect(func(it): heard.append(["out", it]))
	return query


func listen_to_hits(watch: KitCollisionWatch):
	watch.started.connect(func(it): heard.append(["start", it.entity, it.other]))
	watch.ended.connect(func(it): heard.append(["end", it.entity, it.other]))


func check_heard(expected: Array, label := ""):
	check(heard == expected, "%s: %s, not %s" % [label, heard, expected])
	heard.clear()


func dead_units(type = Unit) -> KitQuery:
	return world.query([]).where(type, &"points", 0, KitQuery.LESS_EQUAL)


func test_a_query_of_types_tells_of_each_change_at_once():
	var old := units([1])[0]
	listen(world.query([Unit]).without([Marked]))
	var young := units([1])[0]
	check_heard([["in", young]], "a spawn")
	old.add_component(Marked.new())
	old.remove_component(Marked)
	check_heard([["out", old], ["in", old]], "components")
	young.enabled = false
	check_heard([["out", young]], "disabling")
	young.enabled = true
	world.clear()
	check_heard([["in", young], ["out", old], ["out", young]], "clear")
	var batch := world.spawn_batch([Unit.new()], [Vector2.ZERO, Vector2.ONE]).entities()
	check_heard([["in", batch[0]], ["in", batch[1]]], "a batch")


func test_children_nodes_and_timed_components_are_heard_too():
	var parent := world.spawn([])
	var query := listen(world.query([Unit]))
	var child := parent.spawn_child([Unit.new()])
	parent.enabled = false
	child.parent = null
	child.parent = parent
	parent.enabled = true
	parent.despawn()
	check_heard(["in", "out", "in", "out", "in", "out"].map(func(it): return [it, child]))
	var node := KitEntity2D.new()
	node.components = [Unit.new()]
	world.add_child(node)
	var placed := node.entity
	node.process_mode = Node.PROCESS_MODE_DISABLED
	check_heard([["in", placed], ["out", placed]], "a node")
	var poisoned := world.spawn([])
	poisoned.add_component_for(Unit.new(), 2 * TICK)
	check_heard([["in", poisoned]], "a timed component")
	steps(2)
	check_heard([["out", poisoned]], "its end")
	check_eq(query.count(), 0)


func test_entered_waits_for_on_create_and_exited_can_read_the_entity():
	var query := world.query([Builder])
	query.entered.connect(func(it): heard.append(it.get_component(Builder).is_built))
	query.exited.connect(func(it): heard.append([it.is_alive(), it.transform.position]))
	var mover = make(KitMotion2D, {lifetime = TICK})
	world.spawn([Builder.new(), mover], Vector2(3, 4))
	steps()
	check_heard([true, [false, Vector2(3, 4)]])


func test_a_connection_by_name_is_found():
	var fresh := world.query([Unit])
	var kept := world.query([Unit])
	fresh.connect("entered", heard.append)
	check_heard(units([1]).duplicate())
	kept.connect("exited", heard.append)
	steps()
	var all := kept.entities()
	world.clear()
	check_heard(all)


func test_the_world_keeps_a_query_only_while_it_has_a_listener():
	var listener := Node.new()
	var query := world.query([Unit])
	var watch := query.watch_collisions(query)
	query.entered.connect(listener.set_meta.bind(1).unbind(1))
	watch.started.connect(listener.queue_free.unbind(1))
	var references := [weakref(query), weakref(watch)]
	query = null
	watch = null
	steps()
	check(references.all(func(it): return it.get_ref() != null))
	listener.free()
	steps()
	check(references.all(func(it): return it.get_ref() == null))


func test_freeing_the_world_emits_nothing_and_lets_go_of_lambdas():
	world.spawn([Spy.new()])
	var references := listen_with_captures(world.query([]))
	world.free()
	check_heard([])
	check(references.all(func(it): return it.get_ref() == null))


func listen_with_captures(query: KitQuery) -> Array:
	var watch := query.watch_collisions(query)
	query.exited.connect(func(_entity): heard.append(query))
	watch.ended.connect(func(_contact): heard.append(watch))
	return [weakref(query), weakref(watch)]


func test_a_signal_can_be_awaited():
	(func(): heard.append(await dead_units().entered)).call()
	var unit := units([0])[0]
	steps(2)
	check_heard([unit])


func test_deaths_are_heard_in_the_step_and_may_set_off_more():
	for type in [Unit, UnitObject]:
		world.clear()
		var explode := func(unit: KitEntity):
			heard.append(unit)
			world.query([type]).within(unit.transform.position, 10).add(type, &"points", -1)
			unit.despawn()
		dead_units(type).entered.connect(explode)
		var all := units([0, 1, 1, 2], type)
		units([0], type)[0].get_component(type).points = 9
		check_heard([], "a new entity's fields may still be set")
		steps()
		check_heard(all.slice(0, 3))
		check_eq(world.query([type]).read(type, &"points"), PackedInt64Array([1, 7]))


func test_an_area_hears_of_movers_after_they_have_moved():
	listen(world.query([KitMotion2D]).within(Vector2(20, 0), 5))
	var mover := world.spawn([make(KitMotion2D, {velocity = Vector2(600, 0)})])
	steps(2)
	check_heard([["in", mover]])
	steps()
	check_heard([["out", mover]])


func test_what_a_listener_undoes_is_never_announced():
	var query := listen(world.query([Unit]))
	var despawn_the_rest := func(_entity):
		for other in query.entities().slice(1):
			other.despawn()
	query.entered.connect(despawn_the_rest)
	var batch := world.spawn_batch([Unit.new()], [Vector2.ZERO, Vector2.ZERO, Vector2.ZERO])
	check_heard([["in", batch.first()]])
	query.entered.disconnect(despawn_the_rest)


func test_a_listener_that_spawns_for_ever_does_not_hang():
	world.query([Unit]).entered.connect(func(_entity): units([1]))
	units([1])
	var count := world.entity_count()
	steps()
	check(count > 2 and world.entity_count() > count and world.entity_count() < 100)


func test_a_restore_is_silent_and_its_replay_has_the_same_signals():
	var all := units([1, 0, 1])
	listen(dead_units())
	listen(world.query([Unit]))
	all[0].get_component(Unit).points = 0
	var snapshot := world.snapshot()
	for replay in 2:
		steps()
		all[1].despawn()
		check_heard([["in", all[0]], ["out", all[1]], ["out", all[1]]])
		world.restore(snapshot)
		check_heard([])
	world.restore(KitSnapshot.from_bytes(snapshot.to_bytes()))
	steps()
	check_heard([], "bytes start from what matches")


func test_a_restore_stays_silent_though_a_setter_spawns():
	var sparkler: Sparkler = world.spawn([Sparkler.new()]).get_component(Sparkler)
	var snapshot := world.snapshot()
	units([1])
	Sparkler.home = world
	sparkler.heat = 1
	listen(world.query([Unit]))
	world.restore(snapshot)
	check_eq([sparkler.heat, heard], [0, []])


func test_a_load_tells_of_the_old_and_the_new():
	var old := units([1])[0]
	var query := listen(world.query([Unit]))
	world.from_data(world.to_data())
	check_heard([["out", old], ["in", query.first()]])


func test_signals_add_up_to_the_rows_whatever_happens():
	var dice := RandomNumberGenerator.new()
	dice.seed = 2
	var queries := [world.query([Unit]).without([Marked]), dead_units()]
	var members := [{}, {}]
	var meddle := func():
		var all := world.query([]).entities()
		var entity: KitEntity = all[dice.randi() % all.size()] if all else null
		var choice := dice.randi() % 6
		if not entity or not entity.is_alive() or choice < 2:
			units([choice])
		elif choice == 2:
			entity.despawn()
		elif choice == 3:
			entity.get_component(Unit).points = dice.randi() % 2
		elif not entity.remove_component(Marked):
			entity.add_component(Marked.new())
	var on_signal := func(entity, known: Dictionary, enters: bool):
		check(known.has(entity) != enters)
		if not known.erase(entity):
			known[entity] = true
		if dice.randf() < 0.3:
			meddle.call()
	for i in 2:
		queries[i].entered.connect(on_signal.bind(members[i], true))
		queries[i].exited.connect(on_signal.bind(members[i], false))
	for turn in 300:
		meddle.call()
		steps()
		for i in 2:
			check(members[i].size() == queries[i].count())
			check(members[i].has_all(queries[i].entities()))


func shot(at: Vector2, extra := []) -> KitEntity:
	var motion = make(KitMotion2D, {velocity = Vector2(600, 0), hit_radius = 1.0})
	return world.spawn([motion] + extra, at)


func test_a_watch_hears_only_its_pairs_and_from_the_first_querys_side():
	var early := shot(Vector2(0, 0))
	var enemy := world.spawn([KitCircleCollider2D.new(), Unit.new()], Vector2(50, 0))
	var late := shot(Vector2(-100, 0))
	world.spawn([KitCircleCollider2D.new()], Vector2(100, 0))
	listen_to_hits(world.query([KitMotion2D]).watch_collisions(world.query([Unit])))
	steps(30)
	check_heard(
		[
			["start", early, enemy],
			["end", early, enemy],
			["start", late, enemy],
			["end", late, enemy]
		]
	)


func test_each_watched_start_has_one_end_whatever_becomes_of_the_two():
	var enemy := ball(Vector2.ZERO, [Unit.new()])
	var other := ball(Vector2(19.9, 0), [Unit.new()])
	var living := world.query([Unit]).where(Unit, &"points", 0, KitQuery.GREATER)
	listen_to_hits(living.watch_collisions(living))
	steps()
	check_heard([["start", other, enemy]], "once for a pair that matches both ways")
	var snapshot := world.snapshot()
	for saved in [snapshot, KitSnapshot.from_bytes(snapshot.to_bytes()), snapshot]:
		living.fill(Unit, &"points", 0)
		enemy.despawn()
		check_heard([["end", other, enemy]])
		world.restore(saved)


func test_a_watchs_listener_may_despawn_both_sides():
	var bullet := shot(Vector2.ZERO)
	var enemy := world.spawn([KitCircleCollider2D.new(), Unit.new()], Vector2(15, 0))
	var watch := world.query([Unit]).watch_collisions(world.query([KitMotion2D]))
	watch.started.connect(func(it): [it.entity, it.other].map(func(side): side.despawn()))
	listen_to_hits(watch)
	steps()
	check_heard([["start", enemy, bullet], ["end", enemy, bullet]])
	check_eq(world.entity_count(), 0)


func test_a_watch_needs_a_query_of_its_own_world():
	check(world.query([]).watch_collisions(new_world().query([])) == null)
	check(world.query([]).watch_collisions(null) == null)
	check_errors(["another world", "a KitQuery"])

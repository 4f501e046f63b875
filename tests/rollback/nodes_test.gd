extends "support/session_case.gd"
## `KitEntity2D` nodes in ticks that are undone.

const PET := preload("support/pet.tscn")

var host: Duel
var guest: Duel
## What the guest's player holds down.
var is_firing := false


func before_each():
	host = join()
	guest = join()
	guest.rollback.input_source = func(): return {"move": Vector2.ZERO, "fire": is_firing}
	for game in games:
		game.rollback.input_delay = 0
		game.rollback.min_players = 2


func add_pet(game: Duel, pet_name := "") -> KitEntity2D:
	var pet: KitEntity2D = PET.instantiate()
	if pet_name:
		pet.name = pet_name
	game.add_child(pet)
	return pet


func pets(game: Duel) -> Array:
	return game.get_children().filter(func(it): return it is KitEntity2D and it.entity)


## Has the host run on for some ticks without hearing that the guest has begun to fire. Meanwhile it
## does `act` in one tick.
func mispredict(act: Callable):
	run(20)
	var tick := host.rollback.tick + 3
	for game in games:
		game.rule = func():
			if game.rollback.tick == tick and not game.rollback.get_input(2).fire:
				act.call(game)
	is_firing = true
	host.rollback.peer.is_held = true
	run(6)


func correct():
	host.rollback.peer.is_held = false
	run(40)
	await frames(2)


func test_node_that_a_wrong_guess_added_is_freed():
	mispredict(add_pet)
	var pet := host.get_node("Pet")
	check_eq(pets(guest), [])
	await correct()
	check(not is_instance_valid(pet))
	check_in_step(50)


func test_node_that_a_wrong_guess_despawned_comes_back_with_its_children_and_its_place():
	for game in games:
		add_pet(game, "Old").owner = game
		add_pet(game, "Other")
	var pet: KitEntity2D = host.get_node("Old")
	var before := [pet.entity, pet.get_node("Tail").entity, pet.get_index(), host]
	mispredict(func(game): game.get_node("Old").entity.despawn())
	await frames(2)
	check(not pet.is_inside_tree() and not pet.is_queued_for_deletion())
	await correct()
	check_eq([pet.entity, pet.get_node("Tail").entity, pet.get_index(), pet.owner], before)
	check_eq(pet.position, pet.entity.transform.position)
	check_eq(pet.get_node("Tail").entity.parent, pet.entity)
	check_eq(pet.get_node("Shadow").entity.transform.position, pet.position)
	check_in_step(50)


## The oracle is a game that never rolls back.
func test_nodes_and_pooled_nodes_come_and_go_under_constant_rollbacks_as_without_them():
	games = []
	var orphans := Node.get_orphan_node_ids()
	for is_tested in [false, true]:
		var game := new_game()
		var pool := KitPool.new()
		pool.scene = PET
		pool.container = game
		pool.initial_size = 0
		game.add_child(pool)
		KitRandom.of(game).seed = 5
		game.rollback.sync_test = is_tested
		game.rollback.input_source = guest.rollback.input_source
		game.rule = churn.bind(game, pool)
		game.rollback.start()
	for i in 90:
		run(1)
		await frames(1)
		check_eq(pets(games[1]).size(), pets(games[0]).size(), "nodes in tick %d" % i)
	check_in_step(80)
	check(pets(games[1]).size() > 2)
	for game in games:
		game.free()
	await frames(2)
	check_eq(Node.get_orphan_node_ids(), orphans)


func churn(game: Duel, pool: KitPool):
	var random := KitRandom.of(game)
	var alive := game.query([KitMotion2D]).entities().filter(func(it): return it.node)
	match random.randi_range(0, 4):
		0:
			add_pet(game)
		1:
			pool.acquire()
		2:
			if not game.has_node("Named"):
				add_pet(game, "Named")
		_:
			if alive.size() > 3:
				alive[random.randi_range(0, alive.size() - 1)].despawn()


func test_player_who_joins_gets_the_nodes_that_the_host_has_and_no_others():
	host.rollback.min_players = 1
	guest.rollback.stop()
	for game in games:
		add_pet(game, "Stays")
		add_pet(game, "Gone")
	var gone := guest.get_node("Gone")
	host.rule = func():
		if host.rollback.tick == 5:
			host.get_node("Gone").entity.despawn()
			for pet_name in ["", "", "Late"]:
				add_pet(host, pet_name)
	run(45)
	var stays := guest.get_node("Stays")
	guest.rollback.start()
	run(60)
	await frames(2)
	check(not is_instance_valid(gone) and guest.get_node("Stays") == stays)
	var uuids := func(game): return pets(game).map(func(it): return it.get_node("Tail").entity.uuid)
	check_eq(uuids.call(guest), uuids.call(host))
	check_eq(guest.get_node("Late").entity.name, "Late")
	check_eq(guest.get_node("Late").position, guest.get_node("Late").entity.transform.position)
	check_in_step(50)


func test_node_is_not_told_to_jump_by_a_rollback():
	get_tree().physics_interpolation = true
	var counter := GDScript.new()
	counter.source_code = "extends Node2D\nvar resets := 0\nfunc _notification(what):\n"
	counter.source_code += "\tresets += int(what == NOTIFICATION_RESET_PHYSICS_INTERPOLATION)"
	counter.reload()
	var watcher: Node2D = counter.new()
	add_pet(host).add_child(watcher)
	for game in games:
		game.rollback.simulated_delay = 0.05
	run(60)
	var resets := 0
	for i in 60:
		is_firing = i % 4 < 2
		await physics_frames(1)
		run(1)
		if i == 20:
			resets = watcher.resets
	check(host.repeats > 30, "%d repeats" % host.repeats)
	check_eq(watcher.resets, resets)
	host.get_node("Pet").entity.transform.teleport(Vector2.ZERO)
	check_eq(watcher.resets, resets + 1, "resets after a real jump")
	get_tree().physics_interpolation = false


func test_effect_on_a_node_that_each_run_adds_anew_happens_once():
	var heard := []
	var hear := func(_pet): heard.append(host.rollback.tick)
	run(20)
	var tick := host.rollback.tick + 3
	for game in games:
		game.rule = func():
			if game.rollback.tick == tick:
				var pet := add_pet(game)
				if game == host:
					game.rollback.once(hear.bind(pet))
	guest.rollback.input_source = func(): return {"move": Vector2.ONE, "fire": false}
	host.rollback.peer.is_held = true
	run(6)
	await correct()
	check(host.repeats > 0)
	check_eq(heard, [tick])

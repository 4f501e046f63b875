extends "support/session_case.gd"
## `sync_test`, `KitSnapshot.diff` and `KitRandom`.

## Stands for a variable of an autoload.
static var score := 0

var game: Duel


class Bag:
	var coins := 0
	var owner: KitEntity


class Purse:
	extends KitBehaviour
	var bag := Bag.new()
	var notes := [NAN]
	var restores := 0

	func _on_snapshot_restored():
		restores += 1 + bag.coins


func before_each():
	game = new_game()
	game.rollback.sync_test = true
	game.add_crates()


func hero() -> KitEntity:
	return game.find_by_name("1")


func first_desync() -> Array:
	game.rollback.start()
	run(20)
	return places(game.desyncs[0][1]) if game.desyncs else []


func test_sound_game_passes_though_every_tick_runs_nine_times():
	game.rollback.start()
	run(100)
	check_eq(game.desyncs, [])
	check(game.repeats > 750 and game.shots.size() > 3)
	check_eq((game.heard.values() + game.shots.values()).max(), 1)


func test_variable_outside_the_world_is_found():
	game.rule = func():
		score += 1
		hero().get_component(Duel.Hero).hits = score
	check_eq(first_desync(), ["1 hero.gd.hits"])


func test_global_randf_is_found():
	game.rule = func(): hero().get_component(KitRigidBody2D).linear_velocity.x = randf() * 100.0
	check("1 KitRigidBody2D.linear_velocity" in first_desync())


func test_timer_of_a_node_is_found_and_warned_of_once():
	var timer := Timer.new()
	timer.process_callback = Timer.TIMER_PROCESS_PHYSICS
	timer.timeout.connect(func(): hero().get_component(Duel.Hero).hits += 1)
	add_child(timer)
	timer.start(0.1)
	game.rollback.desynced.disconnect(game.rollback.desynced.get_connections()[0].callable)
	game.rollback.auto_step = true
	game.rollback.start()
	await physics_frames(20)
	check_error("1 hero.gd.hits is")


func test_diff_names_variables_within_objects_fields_and_what_only_one_side_has():
	game.clear()
	var rich := game.spawn([Purse.new(), KitRigidBody2D.new()])
	rich.name = "Rich"
	var thief := game.spawn([])
	var before := game.snapshot()
	check_eq(before.diff(KitSnapshot.from_bytes(before.to_bytes())), [] as Array[Dictionary])
	rich.get_component(Purse).bag.coins = 5
	rich.get_component(Purse).bag.owner = rich
	rich.get_component(Purse).notes.append(rich)
	rich.transform.position.x = 3.0
	rich.remove_component(KitRigidBody2D)
	thief.despawn()
	var differences := before.diff(game.snapshot())
	var rows := differences.map(func(it): return [it.entity, it.field, it.value, it.other_value])
	check_eq(str(rows.pop_front()), str(["Rich", "notes", [NAN], [NAN, "Rich"]]))
	var expected := [
		["Rich", "bag.coins", 0, 5],
		["Rich", "bag.owner", null, "Rich"],
		["Rich", "position", Vector2.ZERO, Vector2(3, 0)],
		["Rich", "", true, false],
		[thief.uuid, "alive", true, false],
	]
	check_eq(rows, expected)
	check_eq([differences[4].component, differences[4].uuid], ["KitRigidBody2D", rich.uuid])
	before.diff(null)
	check_error("a KitSnapshot")


func test_only_an_object_that_was_made_anew_hears_of_a_restore_with_its_variables_back():
	var purse: Purse = game.spawn([Purse.new()]).get_component(Purse)
	purse.bag.coins = 10
	game.restore(game.snapshot())
	var other := new_game()
	other.restore(game.snapshot())
	check_eq([purse.restores, other.query([Purse]).first().get_component(Purse).restores], [0, 11])


func test_one_seed_gives_the_same_numbers_and_uuids_again():
	var draw := func(world: KitWorld2D):
		var random := KitRandom.of(world)
		return [random.randi_range(1, 1 << 40), random.randf_range(2, 3), world.spawn([]).uuid]
	var other := new_game()
	other.add_crates()
	check(KitRandom.of(game).randi() != KitRandom.of(other).randi(), "the seeds are random")
	check_eq(game.checksum(), other.checksum())
	KitRandom.of(game).seed = -7
	check(game.checksum() != other.checksum())
	KitRandom.of(other).seed = -7
	var snapshot := game.snapshot()
	var drawn: Array = draw.call(game)
	game.restore(snapshot)
	check_eq([draw.call(game), draw.call(other)], [drawn, drawn])
	KitRandom.of(other).state = 0
	check_eq([KitRandom.of(other).seed, draw.call(other)[0]], [-7, drawn[0]])
	KitRandom.of(self)
	KitRandom.of(game).randf_range(0.0, INF)
	check_errors(["Pass a KitWorld2D", "has no ends"])


func test_sound_is_played_once_though_its_tick_runs_nine_times():
	var sounds := KitSounds.new()
	var stream := preload("../sound/sound_case.gd").tone()
	add_child(sounds)
	game.rule = func():
		if game.rollback.tick % 10 == 0:
			game.rollback.once(sounds.play_at.bind(stream, Vector2(randf(), 0.0)))
	game.rollback.start()
	run(30)
	check_eq(sounds.voice_count(), 3)

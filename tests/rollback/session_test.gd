extends "support/session_case.gd"


func test_three_peers_stay_in_step_and_each_shot_is_heard_once():
	for i in 3:
		var rollback := join().rollback
		rollback.simulated_delay = 0.05
		rollback.min_players = 2
		games[i].add_crates()
		run(40)
	run(200)
	check_in_step(150)
	for game in games:
		check_eq(game.rollback.players, PackedInt32Array([1, 2, 3]))
		check_eq(game.rollback.local_player, games.find(game) + 1)
		check(game.repeats > 100 and game.rollback.get_rollbacks_per_second() > 0, "it rolls back")
		check_near(game.rollback.get_ping(), 0.125, 0.025)
		check(game.shots.size() > 20 and game.heard.size() > game.shots.size(), "some were in vain")
		check_eq((game.heard.values() + game.shots.values()).max(), 1, "the most times")
		check(game.heard.has_all(game.shots.keys()), "each true shot was heard")
		var both := game.shots.keys().filter(func(it): return it[1] in games[0].checksums)
		check(games[0].shots.has_all(both), "only true shots were confirmed")


func test_alone_it_steps_by_itself_with_delayed_input_until_it_is_stopped():
	var game := new_game()
	var rollback := game.rollback
	var seen := []
	rollback.auto_step = true
	rollback.input_source = func(): return {"move": Vector2(rollback.tick, 0), "fire": false}
	game.rule = func(): seen.append([rollback.tick, rollback.get_input(1).move.x])
	rollback.start()
	await physics_frames(6)
	check_eq(seen, [[0, 0.0], [1, 0.0], [2, 0.0], [3, 1.0], [4, 2.0]])
	check_eq([rollback.confirmed_tick, game.auto_step, game.repeats], [5, false, 0])
	rollback.stop()
	await physics_frames(2)
	check(seen.size() == 5 and not rollback.is_running())


func test_others_go_on_without_a_guest_but_not_without_the_host():
	for i in 5:
		join().rollback.timeout = 0.5
	run(40)
	var messages := []
	games[4].rollback.stopped.connect(messages.append)
	games[1].rollback.stop()
	games[2].rollback.peer.close()
	games.pop_at(3)
	run(20)
	check(games[0].rollback.is_waiting(), "one has fallen silent")
	run(40)
	check_eq(games[3].rollback.players, PackedInt32Array([1, 5]))
	check_eq(games[2].rollback.get_message(), "the connection to the host is lost")
	check_eq(games[3].find_by_name("4"), null)
	check_in_step(30)
	games[0].free()
	run(1)
	check_eq(messages, ["the host has ended the session"])


func test_desync_names_the_field_on_both_peers_and_is_repaired():
	join().add_crates()
	join()
	run(40)
	games[1].rule = func():
		if games[1].rollback.tick == 50:
			games[1].find_by_name("1").get_component(Duel.Hero).hits += 1000
	run(100)
	for game in games:
		if check_eq(game.desyncs.size(), 1, "desyncs"):
			check_eq([game.desyncs[0][0], places(game.desyncs[0][1])], [60, ["1 hero.gd.hits"]])
			var difference: Dictionary = game.desyncs[0][1][0]
			var surplus := int(difference.value) - int(difference.other_value)
			check_eq(surplus, 1000 if game == games[1] else -1000)
	check_eq(games[1].checksums[120], games[0].checksums[120])
	check_eq(games[1].shots.values().max(), 1)


func test_other_build_and_damaged_packets_are_dropped_and_counted():
	join()
	join()
	ProjectSettings.set_setting("application/config/version", "2")
	var stranger := join().rollback
	ProjectSettings.set_setting("application/config/version", "")
	run(30)
	check_eq(stranger.get_message(), "the host runs another build of the game")
	games.pop_back()
	var huge := PackedByteArray()
	huge.resize(100_000)
	for bytes in [PackedByteArray(), PackedByteArray([251, 1, 2, 3, 4, 5]), huge]:
		games[0].rollback.peer.deliver(2, bytes)
	for i in 3000:
		games[1].rollback.peer.deliver(7, [251])
	run(30)
	check_eq(games.map(func(it): return it.rollback.get_dropped_packets()), [4, 3000])
	check_in_step(40)


func test_guest_whose_input_has_other_types_is_sent_away_before_a_script_sees_it():
	join()
	join().rollback.input_source = func(): return {"move": Vector2.ZERO, "fire": "yes"}
	games[1].rollback.player_joined.disconnect(games[1].add_hero)
	games[0].rollback.player_joined.connect(check_eq.bind(1))
	run(30)
	check("types differ" in games[1].rollback.get_message(), games[1].rollback.get_message())
	check_eq(games[0].rollback.players, PackedInt32Array([1]))


func test_input_that_cannot_be_sent_is_reported_once_and_the_last_one_stands_in():
	var good := {"move": Vector2.ONE, "fire": false}
	var mistakes := {
		"not plain data": {"move": self},
		"plain data": {"move": Vector2.INF},
		"the limit is 255": {"text": "x".repeat(300)},
		"was of type bool, and is now of type int": {"move": Vector2.ONE, &"fire": 1},
	}
	for text in mistakes:
		var rollback := new_game().rollback
		rollback.input_source = func(): return good if rollback.tick == 0 else mistakes[text]
		rollback.start()
		run(6)
		check_error(text)
		check_eq(rollback.get_input(1), good)


func test_misuse_gets_one_error_each():
	var game := new_game()
	var rollback := game.rollback
	rollback.step()
	rollback.get_replay()
	rollback.max_prediction = 33
	rollback.peer = ENetMultiplayerPeer.new()
	rollback.start()
	check_errors(["no session is running", "no session has started", "0 to 32", "is closed"])
	rollback.peer = null
	rollback.start()
	rollback.start()
	game.rule = func():
		rollback.step()
		rollback.get_replay()
		rollback.get_input(9)
		rollback.stop()
	rollback.step()
	check_errors(["running already", "KitRollback.step", "a tick is running", "9 is no player"])
	check_eq([rollback.is_running(), rollback.tick, game.checksums.size()], [false, 1, 1])


func test_once_knows_an_effect_by_its_method_and_arguments_also_when_it_has_moved():
	var game := new_game()
	var calls := []
	var note := func(what, _place): calls.append(what)
	game.rollback.sync_test = true
	game.rule = func():
		var again := game.rollback.is_resimulating()
		if game.rollback.tick == 3:
			for what in ["new", "old"] if again else ["old"]:
				game.rollback.once(note.bind(what, randf()))
		if game.rollback.tick == (7 if again else 5):
			game.rollback.once(game.hear.bind(0, 0))
			game.rollback.once(note.bind("keyed", 0.0), "key")
	game.rollback.start()
	run(20)
	check_eq([calls, game.heard[[0, 0]]], [["old", "new", "keyed"], 1])


func test_replay_gives_the_same_checksums_here_and_in_another_process():
	join().add_crates()
	run(35)
	join().rollback.simulated_delay = 0.05
	run(100)
	var bytes := games[0].rollback.get_replay()
	var viewer := new_game()
	games = [games[0], viewer]
	games[0].rollback.stop()
	check(viewer.rollback.play_replay(bytes))
	run(140)
	check_eq(viewer.checksums, games[0].checksums)
	check_eq([viewer.rollback.get_message(), viewer.desyncs], ["the replay is over", []])

	FileAccess.open("user://replay", FileAccess.WRITE).store_buffer(bytes)
	var other := run_godot(["--script", "res://rollback/support/play_replay.gd"])
	check_clean_exit(other)
	check("checksum %d" % viewer.checksum() in other.output, other.output)

	var before := viewer.checksum()
	check(not viewer.rollback.play_replay(bytes.slice(0, -1)))
	check_eq(viewer.rollback.get_message(), "the replay is damaged or cut short")
	ProjectSettings.set_setting("application/config/version", "2")
	check(not viewer.rollback.play_replay(bytes))
	ProjectSettings.set_setting("application/config/version", "")
	check("another build" in viewer.rollback.get_message(), viewer.rollback.get_message())
	check_eq([viewer.checksum(), viewer.rollback.is_running()], [before, false])


func test_guest_confirms_the_tick_from_whose_effect_the_host_ends_the_session():
	var ends := []
	for i in 2:
		var rollback := join().rollback
		rollback.min_players = 2
		rollback.simulated_delay = 0.08
		var end := func():
			ends.append(i)
			if i == 0:
				rollback.stop()
		games[i].rule = func():
			if rollback.tick == 60:
				rollback.on_confirmed(end)
	run(200)
	ends.sort()
	check_eq(ends, [0, 1])


func test_guest_knows_the_earlier_players_when_it_starts():
	join()
	run(70)
	var guest := join().rollback
	var seen := []
	guest.started.connect(func(): seen.append(guest.players))
	run(40)
	check_eq(seen, [PackedInt32Array([1])])

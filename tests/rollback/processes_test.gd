extends TestCase
## FERROKIT_TICKS sets how long they play, in multiples of 500.

const Party := preload("support/party.gd")


func test_three_processes_over_enet_stay_in_step_and_one_of_them_joins_late():
	var party := Party.new()
	party.kind = "shared"
	add_child(party)
	var game := Party.Game.new(self, 1)
	var rollback := game.rollback
	Party.build(game.world)
	multiplayer.multiplayer_peer = party.open()
	rollback.min_players = 2
	rollback.start()
	for id in [2, 3]:
		party.launch(id)
		while rollback.players.size() < id and party.count_running() == id - 1:
			# At full speed, the game would run away from one who is still starting.
			OS.delay_msec(5)
			await frames(1)
	var last: int = snappedi(rollback.tick, Party.INTERVAL) + Party.INTERVAL + party.ticks
	while rollback.tick < last + 100 and party.count_running() == 2:
		Party.rest(rollback.is_waiting())
		await frames(1)
	rollback.stop()
	multiplayer.multiplayer_peer.close()
	multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new()
	while party.count_running() > 0:
		OS.delay_msec(5)
	check_eq(game.desyncs, 0, "desyncs")
	# The slowest process may never have to guess.
	check(game.repeats + party.count_repeats() > 0, "some ticks ran again")
	check_eq(party.find_faults(game.checksums, last), PackedStringArray())

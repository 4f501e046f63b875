extends "world_case.gd"
## A host with one guest, in a world of 1,000 bodies that never sleep and 2,000 bullets among them.
## A plain step is one of a copy of that world, with no session.

const LocalPeer := preload("../rollback/support/local_peer.gd")
const TICK := 1.0 / 60.0

var host: KitRollback
var guest: KitRollback
var is_firing := false
var repeats := 0


class Counter:
	extends KitSystem
	var count: Callable

	func _on_update(_delta):
		count.call()


func new_session(peer: MultiplayerPeer, input: Callable) -> KitRollback:
	var rollback: KitRollback = make(KitRollback, {peer = peer, input_source = input})
	rollback.auto_step = false
	rollback.min_players = 2
	rollback.timeout = 0.0
	new_world({auto_step = false}).add_child(rollback)
	rollback.start()
	return rollback


func start_battle(delay: float):
	var network := {}
	host = new_session(LocalPeer.new(1, network), func(): return false)
	guest = new_session(LocalPeer.new(2, network), func(): return is_firing)
	var world: KitWorld2D = host.get_parent()
	var walls := [Vector2(-560, -2000), Vector2(-560, 0), Vector2(560, 0), Vector2(560, -2000)]
	world.spawn([make(KitChainCollider2D, {points = walls})])
	var body = make(KitRigidBody2D, {can_sleep = false})
	world.spawn_batch([body, KitCircleCollider2D.new(), sprite()], grid(1000, 50, 21))
	var bullet = make(KitMotion2D, {velocity = Vector2(0, -20), hit_radius = 2.0})
	world.spawn_batch([bullet, sprite()], grid(2000, 50, 20))
	for i in 60:
		world.step(TICK)
	world.add_child(make(Counter, {count = func(): repeats += int(host.is_resimulating())}))
	for rollback in [host, guest]:
		rollback.input_delay = 0
		rollback.simulated_delay = delay
	while host.tick < 20:
		host.step()
		guest.step()
	check_eq_count(world.awake_count(), 1000)


func check_eq_count(actual: int, expected: int):
	check(actual == expected, "%d, and not %d" % [actual, expected])


func plain_step_ms() -> float:
	var world := new_world({auto_step = false})
	world.restore(host.get_parent().snapshot())
	world.step(TICK)
	var time := median_ms(world.step.bind(TICK), 31)
	world.free()
	return time


## The host runs ahead until it waits, and then learns that all of its guesses were wrong. The time
## is that of the whole step, which also runs the next tick.
func rollback_ms() -> float:
	var times := []
	for i in 5:
		for ahead in 10:
			host.step()
		is_firing = not is_firing
		for behind in 10:
			guest.step()
		repeats = 0
		times.append(median_ms(host.step, 1))
		check_eq_count(repeats, 8)
	times.sort()
	return times[2]


## The mean of 30 ticks, one of which takes a checksum. Each is predicted, and so takes a snapshot.
func predicted_tick_ms() -> float:
	var total := 0.0
	for i in 30:
		total += median_ms(host.step, 1)
		check(host.confirmed_tick < host.tick and not host.is_waiting())
		guest.step()
	check_eq_count(repeats, 0)
	return total / 30.0


func bench_rollback():
	start_battle(0.0)
	var best := await best_of(3, rollback_ms, plain_step_ms)
	report_cost("a rollback of 8 ticks, against a plain step", best[0], best[1], 16)


func bench_tick():
	start_battle(0.05)
	var best := await best_of(3, predicted_tick_ms, plain_step_ms)
	report_cost("a tick with no misprediction, against a plain step", best[0], best[1], 2)


## Ten seconds over ENet with a ping of 100 ms, in which a stick moves in every tick. It counts what
## ENet hands to UDP, whose own headers add 1.7 KB a second.
func bench_traffic():
	var server := ENetMultiplayerPeer.new()
	server.set_bind_ip("127.0.0.1")
	server.create_server(0)
	var client := ENetMultiplayerPeer.new()
	client.create_client("127.0.0.1", server.host.get_local_port())
	var input := func():
		var tick := host.tick
		return {
			"move": Vector2.from_angle(tick * 0.07), "fire": tick % 20 < 9, "jump": tick % 50 < 5
		}
	host = new_session(server, input)
	guest = new_session(client, input)
	var sent := []
	for until in [120, 720]:
		while host.tick < until:
			for rollback in [host, guest]:
				rollback.simulated_delay = 0.05
				rollback.step()
			OS.delay_usec(200)
		var total := func(it): return it.host.pop_statistic(ENetConnection.HOST_TOTAL_SENT_DATA)
		sent = [server, client].map(total)
	report_cost("what a player sends to a peer, against 4 KB", sent.max() / 10.0, 4000, 1, "B/s")

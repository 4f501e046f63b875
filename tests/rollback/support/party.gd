extends Node
## The host's side of a game between processes on this machine, and the rules that its guests have.
##
## `ProcessesTest.cs` has the same rules in C#.

## Each peer notes its checksum in every such tick.
const INTERVAL := 500

static var _rest_usec := 0

## "shared" is ENet through the tree's `multiplayer`, and "own" is ENet for the node alone.
var kind := "own"
## For how many ticks all are to play together.
var ticks := (
	int(OS.get_environment("FERROKIT_TICKS")) if OS.has_environment("FERROKIT_TICKS") else 10_000
)

var _port := 0
var _guests := {}


class Game:
	extends KitSystem

	var rollback := KitRollback.new()
	var checksums := {}
	var desyncs := 0
	var repeats := 0
	var last_progress_msec := 0

	var _dice := RandomNumberGenerator.new()
	var _input := {"move": Vector2.ZERO, "fire": false}

	func _init(parent: Node, id: int):
		var home := KitWorld2D.new()
		home.gravity = Vector2.ZERO
		home.threads = 1
		home.add_child(self)
		home.add_child(rollback)
		parent.add_child(home)
		_dice.seed = id
		rollback.timeout = 0.0
		rollback.input_source = mash
		rollback.player_joined.connect(add_hero)
		rollback.desynced.connect(func(_tick, _differences): desyncs += 1)

	func mash() -> Dictionary:
		if _dice.randf() < 0.1:
			_input = {"move": Vector2.from_angle(_dice.randf() * TAU), "fire": _dice.randf() < 0.3}
		return _input

	func add_hero(player: int):
		world.spawn([KitRigidBody2D.new(), KitCircleCollider2D.new()]).name = str(player)

	func _on_update(_delta):
		repeats += int(rollback.is_resimulating())
		for player in rollback.players:
			var input: Dictionary = rollback.get_input(player)
			var hero := world.find_by_name(str(player))
			hero.get_component(KitRigidBody2D).linear_velocity = input.move * 128.0
			if input.fire and rollback.tick % 8 == 0:
				var motion := KitMotion2D.new()
				motion.velocity = Vector2(KitRandom.of(world).randi_range(-200, 200), 100)
				motion.lifetime = 0.5
				world.spawn([motion], hero.transform.position)
		if rollback.tick % INTERVAL == 0:
			rollback.on_confirmed(note.bind(rollback.tick, world.checksum()))

	func note(tick: int, checksum: int):
		checksums[tick] = checksum
		last_progress_msec = Time.get_ticks_msec()
		# A slow machine is no hang.
		print("@@progress ", tick)


## A pen with crates, which only the host builds.
static func build(world: KitWorld2D):
	var pen := KitChainCollider2D.new()
	pen.points = [Vector2(-80, -80), Vector2(80, -80), Vector2(80, 80), Vector2(-80, 80)]
	pen.closed = true
	world.spawn([pen])
	for i in 4:
		world.spawn([KitRigidBody2D.new(), KitBoxCollider2D.new()], Vector2(i * 30 - 45, 40))


## Each frame sends packets, so a peer that waits slows down to a game's rate of frames. At full
## speed, it would bury the peer that it waits for.
static func rest(is_waiting: bool):
	_rest_usec = clampi(_rest_usec * 2, 200, 16_000) if is_waiting else 0
	OS.delay_usec(_rest_usec)


func _exit_tree():
	for process in _guests.values():
		if OS.is_process_running(process.pid):
			OS.kill(process.pid)


func open() -> MultiplayerPeer:
	var peer := ENetMultiplayerPeer.new()
	peer.set_bind_ip("127.0.0.1")
	peer.create_server(0)
	_port = peer.host.get_local_port()
	return peer


func launch(id: int):
	var case := HarnessCase.new()
	var guest := ["--script", "res://rollback/support/guest.gd", "--", kind, str(id), str(_port)]
	_guests[id] = OS.execute_with_pipe(OS.get_executable_path(), case.godot_arguments(guest), false)
	case.free()


func count_running() -> int:
	return _guests.values().filter(func(it): return OS.is_process_running(it.pid)).size()


## How many ticks the guests ran again, once they have ended.
func count_repeats() -> int:
	return _guests.keys().reduce(func(sum, id): return sum + _result_of(id).repeats, 0)


## What is wrong with the guests, once they have ended, given the host's checksums up to `last`.
func find_faults(checksums: Dictionary, last: int) -> PackedStringArray:
	var faults := PackedStringArray()
	for id in _guests:
		var output: String = _guests[id].stderr.get_buffer(4000).get_string_from_utf8()
		var result = _result_of(id)
		if "ERROR" in output or "WARNING" in output or not result or result.desyncs:
			faults.append("guest %d gave %s and printed %s" % [id, result, output])
			continue
		for tick in range(last - ticks, last + 1, INTERVAL):
			if result.checksums.get(tick) != checksums[tick]:
				faults.append("guest %d differs in tick %d" % [id, tick])
	return faults


func _result_of(id: int):
	return str_to_var(FileAccess.get_file_as_string("user://guest_%d" % id))

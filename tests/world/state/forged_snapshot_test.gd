extends "state_case.gd"
## Bytes that were changed are refused with a message, or give a snapshot that can be restored.

const SnapshotBytes := preload("snapshot_bytes.gd")
const TELLING_BYTES := [0, 1, 2, 0x7F, 0x90, 0x91, 0xA0, 0xC0, 0xC3, 0xC4, 0xD4, 0xDD, 0xFF, 0x40]

var dice := RandomNumberGenerator.new()

## FERROKIT_SEED picks other changes, and FERROKIT_ROUNDS more of them.
var rounds := maxi(int(OS.get_environment("FERROKIT_ROUNDS")), 600)


func sample() -> SnapshotBytes:
	dice.seed = first_seed()
	random_world(5, true)
	var held: StateHolder = world.spawn([StateHolder.new()]).get_component(StateHolder)
	held.list = [held.entity.transform, StateItem, PackedStringArray(["a"]), ^"a/b", Rect2i()]
	world.spawn([make(KitSprite2D, {texture = load("res://world/scene_file/sheet.tres")})])
	world.spawn([StateNeeds.new(), KitMotion2D.new()])
	return SnapshotBytes.new(world.snapshot().to_bytes())


func test_damaged_bytes_are_refused():
	var parts := sample()
	var bytes := parts.with_body(parts.body)
	check(KitSnapshot.from_bytes(bytes).is_valid(), "the test's hash is right")
	for i in rounds:
		var damaged := changed(bytes, 0, bytes.size()).slice(0, bytes.size() - i % 2 * i)
		var snapshot := KitSnapshot.from_bytes(damaged)
		check(damaged == bytes or (not snapshot.is_valid() and "snapshot" in snapshot.message))


func test_bytes_that_are_forged_anywhere_can_be_read():
	var parts := sample()
	for i in rounds:
		var snapshot := KitSnapshot.from_bytes(
			parts.with_body(changed(parts.body, 0, parts.body.size()))
		)
		check(snapshot.is_valid() == snapshot.message.is_empty())


func test_forged_scripts_and_resources_are_refused_or_restored():
	var parts := sample()
	var places := parts.godot_parts()
	check_eq(places.size(), world.query([StateCreature]).count() + 4)
	var home := world
	var other := new_world()
	var restores := 0
	for i in rounds:
		var place: Vector2i = places[dice.randi() % places.size()]
		if i % 2:
			place = places.reduce(func(a, b): return a if a.y - a.x > b.y - b.x else b)
		var snapshot := KitSnapshot.from_bytes(
			parts.with_body(changed(parts.body, place.x, place.y))
		)
		check(snapshot.is_valid() == snapshot.message.is_empty())
		if snapshot.is_valid():
			world = [home, other][i % 3 % 2]
			restores += int(world.restore(snapshot))
			check(world.checksum() != 0)
			claim_refusals()
		if i % 50 == 0:
			other.clear()
	check(restores > rounds / 20.0 and restores < rounds * 0.8, "%d restores" % restores)


func test_bytes_cannot_get_a_script_loaded():
	world.spawn([load("res://world/state/decoy.gd").new()])
	var parts := SnapshotBytes.new(world.snapshot().to_bytes())
	var path := parts.body.hex_encode().find("res://".to_utf8_buffer().hex_encode()) >> 1
	# Without its instance id, the script is looked for as in another run.
	parts.body[path - 3] ^= 1
	check(KitSnapshot.from_bytes(parts.with_body(parts.body)).is_valid(), "it is loaded")
	var forged := parts.body.slice(0, path) + "res://world/state/snare.gd".to_utf8_buffer()
	var snapshot := KitSnapshot.from_bytes(
		parts.with_body(forged + parts.body.slice(forged.size()))
	)
	check("snare.gd (give it a class_name" in snapshot.message, snapshot.message)
	check(not Engine.has_meta("snare_sprung"))


## A forged value may not fit its variable, and a forged class may need arguments.
func claim_refusals():
	for error in error_log.take():
		check("KitWorld2D.restore" in error and "panic" not in error, error)


func changed(bytes: PackedByteArray, from: int, to: int) -> PackedByteArray:
	var copy := bytes.duplicate()
	for i in dice.randi_range(1, 3):
		var at := dice.randi_range(from, to - 1)
		var others := [
			copy[at] ^ 1 << dice.randi() % 8,
			copy[at] + 1,
			copy[dice.randi_range(from, to - 1)],
			TELLING_BYTES[dice.randi() % TELLING_BYTES.size()],
		]
		copy[at] = others[dice.randi() % others.size()] & 0xFF
	return copy

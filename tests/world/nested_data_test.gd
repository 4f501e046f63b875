extends "world_case.gd"
## A component's variable may hold containers that nest, repeat or contain themselves.

const LIMIT := 128

var _loops := []


class Memory:
	extends KitComponent
	@export var map: Variant


func after_each():
	for container in _loops:
		container.clear()


func test_data_without_an_end_is_refused_by_every_copy():
	var causes := {
		"contains itself": _rooms(50),
		"nesting limit of 128": _chain(100_000, 1),
		"limit of 10000000 values": _chain(100, 2),
	}
	for cause in causes:
		check_eq(world.spawn([make(Memory, {map = causes[cause]})]), null)
		check_eq(world.query([Memory]).count(), 0)
		var entity := world.spawn([Memory.new()])
		entity.get_component(Memory).map = causes[cause]
		check(world.snapshot() == null and world.checksum() == 0 and world.to_data().is_empty())
		check_errors([cause, cause, cause, cause])
		check(cause in world.save_scene("user://linked.yaml").message, "save_scene")

		var scene := {ferrokit_scene = 1, entities = [{components = [{Memory: {map = null}}]}]}
		scene.entities[0].components[0][Memory].map = causes[cause]
		check(cause in world.from_data(scene).message, "from_data")
		check(entity.is_alive())
		world.clear()


func test_loop_through_keys_is_refused():
	var map := {}
	var keys := [[1], [2]]
	for key in keys:
		map[key] = true
	for key in keys:
		key.append(map)
	_loops.append(map)
	check_eq(world.spawn([make(Memory, {map = map})]), null)
	check_error("contains itself")


func test_data_at_the_nesting_limit_comes_back_whole_from_bytes():
	var entity := world.spawn([make(Memory, {map = _chain(LIMIT, 1)})])
	var before := world.checksum()
	var bytes := world.snapshot().to_bytes()
	var innermost: Array = entity.get_component(Memory).map
	for level in LIMIT - 1:
		innermost = innermost[0]
	innermost.append(1)
	check(world.checksum() != before, "the checksum sees the innermost level")
	check(world.restore(KitSnapshot.from_bytes(bytes)))
	check_eq(world.checksum(), before)
	world.spawn([make(Memory, {map = _chain(LIMIT + 1, 1)})])
	check_error("nesting limit")


func test_copies_of_random_data_equal_godots_own_and_share_nothing():
	var dice := RandomNumberGenerator.new()
	dice.seed = 1
	for round in 200:
		var made := []
		var data = _random(dice, 4, made)
		var expected := var_to_bytes(data)
		var copy = world.spawn([make(Memory, {map = data})]).get_component(Memory).map
		for container in made:
			container.clear()
		check_eq(var_to_bytes(copy), expected)


func _random(dice: RandomNumberGenerator, depth: int, made: Array):
	var kind := dice.randi() % (7 if depth else 3)
	if kind < 2:
		return [dice.randi(), "text"][kind]
	if kind == 6 and made:
		return made[dice.randi() % made.size()]
	var value = PackedInt32Array([1, 2])
	if kind == 3:
		value = range(3).map(func(_i): return _random(dice, depth - 1, made))
	elif kind == 4:
		value = {}
		for i in 3:
			value[[i] if dice.randi() % 3 == 0 else i] = _random(dice, depth - 1, made)
		made.append_array(value.keys().filter(func(key): return key is Array))
	elif kind == 5:
		value = Array([[1], [2]], TYPE_ARRAY, "", null)
		made.append(value[1])
	made.append(value)
	return value


func _rooms(exits: int) -> Dictionary:
	var hall := {exits = []}
	for i in exits:
		hall.exits.append({exits = [hall]})
	_loops.append(hall)
	return hall


## Arrays of so many levels, each of which holds the next one [param width] times.
func _chain(levels: int, width: int) -> Array:
	var chain := []
	for level in levels - 1:
		var outer := []
		outer.resize(width)
		outer.fill(chain)
		chain = outer
		# Freed in one piece, a long chain would overflow the engine's stack.
		_loops.append(chain)
	return chain

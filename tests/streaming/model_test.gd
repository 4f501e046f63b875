extends "fixtures/streaming_case.gd"
## Plays at random beside a model that keeps the whole world in a dictionary. FERROKIT_SEED picks
## another game.

enum Kind { CRITTER, CHEST, ENTITY }

const SIZE := Vector2i(6, 4)
const FRAMES := 1200
const CRITTER_3D := preload("fixtures/critter_3d.tscn")

## The kind, the position and the value of each thing, by its id.
var _model := {}
var _dice := RandomNumberGenerator.new()
var _dimensions := 2
var _saved_model
var _earlier := HOME
var _spawns := 0
var _touches := 0


func test_2d_world_is_as_if_it_had_stayed_loaded():
	await _play()


func test_3d_world_is_as_if_it_had_stayed_loaded():
	use_3d()
	_dimensions = 3
	await _play()


func _play():
	_dice.seed = int(OS.get_environment("FERROKIT_SEED")) + _dimensions
	_write_world()
	for frame in FRAMES:
		var found := _compare("in frame %d" % frame)
		if failures:
			return
		_touch_something(found)
		_move_target()
		_save_or_load()
		await idle()
	check(_touches > FRAMES / 20.0, "only %d things were touched" % _touches)

	streamer.budget_msec = 50
	for x in range(-1, SIZE.x + 2, 2):
		for y in range(-1, SIZE.y + 2, 2):
			await go(Vector2(x, y) * 100 + HOME)
			for id in _compare("at the end"):
				check(_is_loaded(_model[id]), id + " is in the game without its cell")


func _write_world():
	for x in SIZE.x:
		for y in SIZE.y:
			if _dice.randf() < 0.85:
				_write_chunk(Vector2i(x, y))


func _write_chunk(cell: Vector2i):
	var text: ChunkText = ChunkText.new(_dimensions).node("Props/House", "Node%dD" % _dimensions)
	for i in 6:
		var id := "T%d" % _model.size()
		var path: String = _pick(["", "Props/", "Props/House/"]) + id
		var at := Vector2(_dice.randi_range(0, 99), _dice.randi_range(0, 99)) + Vector2(0.5, 0.5)
		var kind: Kind = _pick(Kind.values().slice(0, 5 - _dimensions))
		if kind == Kind.ENTITY:
			text.entity(path, at)
		elif kind == Kind.CHEST:
			text.chest(path, at)
		elif _dice.randf() < 0.5:
			text.critter(path, at)
		else:
			text.chest(path, at, ["position", "value"])
		_model[id] = {kind = kind, at = at + Vector2(cell * 100), value = 0}
	text.save(file(cell.x, cell.y))


func _pick(from: Array):
	return from[_dice.randi() % from.size()]


func _is_loaded(state: Dictionary) -> bool:
	return streamer.is_cell_loaded(Vector2i((state.at / 100).floor()))


## Gives the things that are in the game, by their ids.
func _compare(when: String) -> Dictionary:
	var found := {}
	var all := get_tree().get_nodes_in_group("things") + []
	for it in Array(all, TYPE_NIL, "", null) + Array(world.query([]).with_disabled().entities()):
		var id: String = it.name if it is KitEntity else it.id
		if check(id in _model and id not in found, "%s is one too many %s" % [id, when]):
			found[id] = it
	for id in _model:
		if not _is_loaded(_model[id]) or not check(id in found, "%s is lost %s" % [id, when]):
			continue
		var it = found[id]
		var at: Vector2 = it.transform.position if it is KitEntity else point(it)
		var value: int = roundi(it.transform.rotation * 100) if it is KitEntity else it.value
		if not at.is_equal_approx(_model[id].at) or value != _model[id].value:
			check(false, "%s is %s at %s, not %s %s" % [id, value, at, _model[id], when])
	return found


func _touch_something(found: Dictionary):
	var ids := found.keys().filter(func(id): return _is_loaded(_model[id]))
	if ids.is_empty():
		return
	_touches += 1
	var id: String = _pick(ids)
	var it = found[id]
	var state: Dictionary = _model[id]
	var roll := _dice.randf()
	if roll < 0.04:
		_model.erase(id)
		if it is KitEntity:
			it.despawn()
		elif roll < 0.02:
			it.free()
		else:
			it.queue_free()
	elif roll < 0.09:
		_spawn(state.at)
	elif roll < 0.5 or state.kind == Kind.CHEST:
		state.value = _dice.randi_range(0, 3)
		if it is KitEntity:
			it.transform.rotation = state.value / 100.0
		else:
			it.value = state.value
	else:
		var reach: int = _pick([20, 80, 300])
		var by := Vector2(_dice.randi_range(-reach, reach), _dice.randi_range(-reach, reach))
		state.at = (state.at + by).clamp(
			Vector2(-49.5, -49.5), Vector2(SIZE * 100) + Vector2(49.5, 49.5)
		)
		if it is KitEntity:
			it.transform.position = state.at
		else:
			place(it, state.at)


func _spawn(at: Vector2):
	_spawns += 1
	var id := "S%d" % _spawns
	var chunk := streamer.get_chunk(Vector2i((at / 100).floor()))
	var parents := [streamer, chunk, chunk.get_node("Props")] if chunk else [streamer]
	var is_entity := _dimensions == 2 and _dice.randf() < 0.5
	_model[id] = {kind = Kind.ENTITY if is_entity else Kind.CRITTER, at = at, value = 0}
	if is_entity:
		spawn_entity(id, at)
	else:
		spawn_critter(id, _pick(parents), at, CRITTER if _dimensions == 2 else CRITTER_3D)


func _move_target():
	var now := point(target)
	var roll := _dice.randf()
	if roll < 0.004:
		_earlier = now
		place(target, Vector2(SIZE * 100) * Vector2(_dice.randf(), _dice.randf()))
	elif roll < 0.008:
		place(target, _earlier)
	elif roll < 0.1:
		var by := Vector2.from_angle(_dice.randf() * TAU) * 40
		place(target, (now + by).clamp(Vector2.ZERO, SIZE * 100))
	elif roll < 0.15:
		streamer.budget_msec = _pick([0.0, 0.0, 0.2, 50.0])


func _save_or_load():
	var roll := _dice.randf()
	if roll < 0.01:
		check(Saves.save("model", {"chunks": streamer.to_data(), "world": world.to_data()}).ok)
		_saved_model = _model.duplicate(true)
	elif roll < 0.016 and _saved_model:
		var data: Dictionary = Saves.load("model").data
		var loads := [streamer.from_data.bind(data.chunks)]
		if _dice.randf() < 0.6:
			loads.insert(_dice.randi() % 2, world.from_data.bind(data.world))
		check(loads.all(func(load_one): return load_one.call().ok))
		_model = _saved_model.duplicate(true)

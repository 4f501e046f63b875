extends "checked_run.gd"
## Plays the streamed island with the keyboard: both quests, a new key binding, a save and a load.

const Controls := preload("controls.gd")
const Island := preload("res://examples/streaming/streaming.gd")

const SCENE := "res://examples/streaming/streaming.tscn"
const ITEMS := "res://examples/streaming/items/%s.tres"

var _folder := DirAccess.create_temp("island")
var _use_key := KEY_E
var _game: Island
var _streamer: KitStreamer
var _hero: Node2D


func play(co: KitCoroutine) -> String:
	await _open(co)
	await _use(co, Vector2i(0, 1), "Baker")
	await _use(co, Vector2i(0, 1), "Shepherd")
	_check(_game.journal.quests.values() == [false, false], "talking starts both quests")
	for cell: Vector2i in [
		Vector2i(0, 1), Vector2i(1, 1), Vector2i(2, 1), Vector2i(2, 0), Vector2i(3, 0)
	]:
		await _use(co, cell, "Berries")
	await _use(co, Vector2i(3, 0), "Lamb")
	_check(_streamer.get_chunk(Vector2i(0, 1)) == null, "the village is out of the tree")
	await _walk(co, Vector2(900, 1000))
	await _rebind_and_save(co)

	await _open(co)
	await _load(co)
	_check(_count("berry") == 5 and _hero.position.x < 920.0, "the save brings back the hero")
	_check(not _streamer.get_chunk(Vector2i(1, 1)).has_node("Props/Berries"), "berries stay picked")
	await _use(co, Vector2i(0, 1), "Baker")
	await _use(co, Vector2i(0, 1), "Shepherd")
	_check(_game.journal.quests.values() == [true, true], "the berries and the lamb end the quests")
	await _use(co, Vector2i(3, 2), "Chest")
	_check(_count("lantern") == 1 and _count("key") == 0, "the key opens the chest")
	await _walk(co, Vector2(2500, 300))
	_check(get_tree().get_node_count_in_group(&"lamb") == 0, "the lamb has stayed in the village")
	Scenes.arguments = {}
	await Scenes.change_to(Screens.TITLE).wait()
	return "finished the island's quests across a save"


func _open(co: KitCoroutine) -> void:
	Scenes.arguments = {"directory": _folder.get_current_dir()}
	await Scenes.change_to(SCENE).wait()
	_game = get_tree().current_scene
	_streamer = _game.get_node("%Streamer")
	_hero = _game.get_node("%Hero")
	await _settle(co)


func _settle(co: KitCoroutine) -> void:
	await _expect_soon(co, _streamer.is_settled, "the chunks around the hero load")
	await co.frames(2)


func _rebind_and_save(co: KitCoroutine) -> void:
	await _click(co, "%MenuButton")
	await _click(co, "%Options/isle_use")
	_use_key = KEY_F
	await _tap(co, _use_key)
	await _click(co, "%Slots/Slot2/%Save")
	var load_button: Button = _game.get_node("%Slots/Slot2/%Load")
	await _expect_soon(co, func() -> bool: return not load_button.disabled, "the slot is filled")


func _load(co: KitCoroutine) -> void:
	await _click(co, "%MenuButton")
	await _click(co, "%Slots/Slot2/%Load")
	await _expect_soon(co, func() -> bool: return not get_tree().paused, "the save loads")
	await _settle(co)


func _use(co: KitCoroutine, cell: Vector2i, thing: String) -> void:
	await _walk(co, (Vector2(cell) + Vector2(0.5, 0.5)) * _streamer.chunk_size)
	var node: Node2D = _streamer.get_chunk(cell).get_node("Props/" + thing)
	await _walk(co, node.global_position)
	await _tap(co, _use_key)


## Walks, and waits there for the chunks and for whoever follows.
func _walk(co: KitCoroutine, goal: Vector2) -> void:
	var steer := func() -> bool:
		var way := goal - _hero.position
		_hold(KEY_A, way.x < -8.0)
		_hold(KEY_D, way.x > 8.0)
		_hold(KEY_W, way.y < -8.0)
		_hold(KEY_S, way.y > 8.0)
		return absf(way.x) <= 8.0 and absf(way.y) <= 8.0
	await _expect(co, steer, 30.0, "the hero walks to %s" % goal)
	await _settle(co)
	await co.seconds(0.5)


func _hold(key: Key, is_pressed: bool) -> void:
	if Input.is_physical_key_pressed(key) != is_pressed:
		var event := InputEventKey.new()
		event.physical_keycode = key
		event.pressed = is_pressed
		Input.parse_input_event(event)
		Input.flush_buffered_events()


func _tap(co: KitCoroutine, key: Key) -> void:
	_hold(key, true)
	_hold(key, false)
	await co.frames(2)


func _click(co: KitCoroutine, path: String) -> void:
	Controls.click(get_viewport(), (_game.get_node(path) as Control).get_global_rect().get_center())
	await co.frames(2)


func _count(item: String) -> int:
	return _game.journal.count(load(ITEMS % item))

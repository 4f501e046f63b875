extends "checked_run.gd"
## Plays the tower defence with the mouse: to a defeat and to a victory, each at 1× and at 4×.

const Battle := preload("res://examples/tower_defence/battle.gd")
const BattleWatch := preload("battle_watch.gd")
const Controls := preload("controls.gd")
const Tower := preload("res://examples/tower_defence/tower.gd")

const SCENE := "res://examples/tower_defence/tower_defence.tscn"
const KINDS: Array[String] = ["Cannon", "Frost", "Dart"]

var _game: Node
var _battle: Battle


func play(co: KitCoroutine) -> String:
	for is_rich: bool in [false, true]:
		var normal := await _play_once(co, is_rich, "Normal")
		var fast := await _play_once(co, is_rich, "Fast")
		_check((normal.end.lives > 0) == is_rich, "only the rich player wins")
		_check(fast.end == normal.end, "4× ends as 1× does: %s and %s" % [fast.end, normal.end])
		_check(absi(fast.ticks * 4 - normal.ticks) < 8, "4× takes a quarter of the time")
	await Scenes.change_to(Screens.TITLE).wait()
	return "lost and won the tower defence alike at 1× and 4×"


func _play_once(co: KitCoroutine, is_rich: bool, speed: String) -> Dictionary:
	await Scenes.change_to(SCENE).wait()
	_game = get_tree().current_scene
	_battle = _game.get_node("Battle")
	await co.frames(2)
	_click_button("Pause")
	var paused := _battle.checksum()
	await co.frames(5)
	_check(_battle.checksum() == paused, "nothing moves during a pause")
	await co.run(_build_richly if is_rich else _build_poorly)

	var watch := BattleWatch.new()
	_battle.add_child(watch)
	var start := Engine.get_physics_frames()
	_click_button(speed)
	await _select_a_creep(co)
	await _expect(co, func() -> bool: return _battle.is_over, 300.0, "the battle ends")
	var ticks := Engine.get_physics_frames() - start
	await co.frames(2)
	_check(_label("Outcome") != "", "the outcome is shown")
	_check(watch.faults.is_empty(), "nothing goes wrong, unlike %s" % [watch.faults.keys()])
	for event: String in BattleWatch.EVENTS:
		_check(event in watch.seen, event)
	var end := {
		"steps": watch.steps,
		"gold": _battle.gold,
		"lives": _battle.lives,
		"checksum": _battle.checksum(),
	}
	return {"ticks": ticks, "end": end}


## Both players start at the fourth wave, which keeps the run short.
func _build_poorly(co: KitCoroutine) -> void:
	_battle.lives = 3
	_battle.nest.wave = 3
	var towers := _battle.query([Tower])
	for number: int in [1, 2, 3]:
		_build(KINDS[number - 1], number)
	_check(towers.count() == 4 and _battle.gold == 0, "a click on a pad buys a tower")
	_build("Dart", 4)
	_check(towers.count() == 4 and _battle.gold == 0, "no tower is built without gold")

	Controls.click(get_viewport(), towers.first().transform.position)
	await co.frames(2)
	_check(_label("Details").begins_with("Dart, level 1"), "a click selects a tower")
	Controls.click(get_viewport(), Vector2(1200, 600))
	await co.frames(2)
	_check(not _game.get_node("%Selection").visible, "a click on the ground selects nothing")


func _build_richly(co: KitCoroutine) -> void:
	_battle.gold = 1000
	_battle.nest.wave = 3
	_battle.nest.waves = 4
	for number: int in range(1, 7):
		_build(KINDS[number % 3], number)
		await co.frames(3)
		_click_button("Upgrade")
		await co.frames(2)
		_check("level 2" in _label("Details"), "the selected tower is upgraded")


func _select_a_creep(co: KitCoroutine) -> void:
	var in_view := _battle.creeps.within_rect(Rect2(20, 100, 1000, 500))
	await _expect(co, func() -> bool: return in_view.count() > 0, 10.0, "creeps come")
	Controls.click(get_viewport(), in_view.first().transform.position)
	await co.frames(2)
	_check(_label("Details").get_slice(":", 0) in ["Grub", "Beetle"], "a click selects a creep")


func _build(kind: String, pad: int) -> void:
	_click_button(kind)
	Controls.click(get_viewport(), (_battle.get_node("Pad%d" % pad) as Node2D).position)


func _click_button(button: String) -> void:
	var control: Button = _game.get_node("%" + button)
	Controls.click(get_viewport(), control.get_global_rect().get_center())


func _label(label: String) -> String:
	return (_game.get_node("%" + label) as Label).text

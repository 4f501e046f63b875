extends "checked_run.gd"
## Plays the whole demo through its input actions, and prints one line about it.

const Controls := preload("controls.gd")
const Pilot := preload("pilot.gd")
const StreamingRun := preload("streaming_run.gd")
const TowerDefenceRun := preload("tower_defence_run.gd")
const WallWatch := preload("wall_watch.gd")
## Fewer waves than the real campaign, so that the run is quick in an unoptimised build.
const CAMPAIGN := preload("short_campaign.tres")
const SAWS := preload("res://game/loot/pickups/saws.tres")
const WASP := preload("res://game/mites/wasp.tres")
const BEHIND_LAVA := Vector2(-620, -140)
## The middle of the level. Walls hide it from every vent in the corners, the north and the south.
const COURT := Rect2(-420, -300, 840, 600)

## Deletes itself at exit.
var _save_folder := DirAccess.create_temp("ferrokit_demo")
var _arena: Arena
var _world_on_arrival: Dictionary
var _wall_watch: WallWatch
var _most_mites := 0


func _ready() -> void:
	Saves.default_subsystem.directory = _save_folder.get_current_dir()
	get_tree().scene_changed.connect(_on_scene_changed)
	Coroutines.start(self, _play)


func _play(co: KitCoroutine) -> void:
	var examples := await _tour_gallery(co)
	var tower_defence := TowerDefenceRun.new()
	add_child(tower_defence)
	examples += ", " + await tower_defence.play(co)
	var island := StreamingRun.new()
	add_child(island)
	examples += ", and " + await island.play(co)
	await _enter_arena(co, "New game")
	await _shoot_a_barrel(co)
	await _win_first_wave(co)
	await _rewind(co)
	var saved := await _pause_and_save(co)
	await _lose_and_rewind(co)

	await _enter_arena(co, "Continue")
	_check(_world_on_arrival == saved, "the loaded world equals the saved one")
	await _collect_saws(co)
	await _send_wasp_over_lava(co)
	var outcome := await _win(co)
	await _delete_save(co)
	print("Demo: %s, after a save, a defeat, three rewinds and a reload; %s" % [outcome, examples])
	Scenes.quit()


func _tour_gallery(co: KitCoroutine) -> String:
	var title := await _reach(co, Screens.TITLE)
	Controls.press(title.get_node("%Gallery"))
	var gallery := await _reach(co, Screens.GALLERY)
	var examples := DirAccess.get_directories_at("res://examples")
	for example: String in examples:
		var card: Button = gallery.get_node("%Cards").get_node_or_null(example.to_pascal_case())
		_check(card != null, "the gallery has a card for examples/%s" % example)
		await co.next_frame()
		Controls.press(card)
		await _reach(co, "res://examples/%s/%s.tscn" % [example, example])
		await co.frames(3)
		Controls.tap(&"ui_cancel")
		gallery = await _reach(co, Screens.GALLERY)
		await co.frames(2)
	Controls.tap(&"ui_cancel")
	await _reach(co, Screens.TITLE)
	return "opened %d examples" % examples.size()


func _enter_arena(co: KitCoroutine, offer: String) -> void:
	var title: Title = await _reach(co, Screens.TITLE)
	title.campaign = CAMPAIGN
	var play: Button = title.get_node("%Slot1/%Play")
	_check(play.text == offer, "the first slot offers %s" % offer)
	Controls.press(play)
	var screen: KitCutScene = await _reach(co, Screens.LOADING)
	await _expect_soon(co, func() -> bool: return screen.progress == 1.0, "the arena loads")
	Controls.tap_key(KEY_SPACE)
	await _reach(co, Screens.ARENA)


func _shoot_a_barrel(co: KitCoroutine) -> void:
	var barrels := _arena.world.query([Explosive])
	await _expect(co, func() -> bool: return barrels.count() > 0, 5.0, "a wave brings barrels")
	var barrel := barrels.first()
	var walls: TileMapLayer = _arena.get_node("World/Level/Walls")
	var cells := walls.get_used_cells().size()
	Controls.tilt("aim", _arena.hero.position.direction_to(barrel.transform.position))
	await _expect(co, func() -> bool: return not barrel.is_alive(), 5.0, "a shot barrel explodes")
	_check((_arena.get_node("Effects/Blasts") as KitPool).active_count() > 0, "its blast is shown")
	_check(walls.get_used_cells().size() < cells, "its blast breaks rusty blocks")
	Controls.tilt("aim", Vector2.ZERO)
	Controls.hold(&"rewind")
	await co.frames(8)
	_check(walls.get_used_cells().size() == cells, "a rewind mends them")
	Controls.release(&"rewind")
	Controls.tilt("aim", _arena.hero.position.direction_to(barrel.transform.position))
	await _expect(co, func() -> bool: return not barrel.is_alive(), 5.0, "it explodes again")


func _win_first_wave(co: KitCoroutine) -> void:
	_arena.add_child(Pilot.new())
	var progress := _arena.hero.progress
	var sprites := _arena.world.query([Mite, KitSprite2D]).where(KitSprite2D, &"frame", 3)
	await _expect(co, func() -> bool: return sprites.count() > 0, 5.0, "mites move their legs")
	var numbers := _arena.world.query([KitLabel2D])
	await _expect(co, func() -> bool: return numbers.count() > 0, 60.0, "a hit shows a number")
	await _expect(co, func() -> bool: return progress.wave == 1, 60.0, "the first wave is won")
	_check(progress.kills > 0, "bolts destroy mites")
	_check(progress.score > progress.kills, "drops are collected")
	var sparks: KitPool = _arena.get_node("Effects/Sparks")
	_check(sparks.idle_count() + sparks.active_count() < progress.kills, "sparks are reused")
	_check(Saves.load("slot1").ok, "a won wave is saved")
	var kills := progress.kills
	await _expect(co, func() -> bool: return progress.kills > kills, 30.0, "the second wave comes")


func _rewind(co: KitCoroutine) -> void:
	var kills_at: Dictionary[int, int] = {}
	for tick: int in 40:
		await co.physics_frame()
		kills_at[_arena.world.checksum()] = _arena.hero.progress.kills
	var kills := _arena.hero.progress.kills
	Controls.hold(&"rewind")
	await co.frames(16)
	_check(_arena.world.checksum() in kills_at, "a rewind gives exactly an earlier world")
	_check(_arena.hero.progress.kills < kills, "a rewind takes kills back")
	Controls.release(&"rewind")
	await co.frames(5)


func _pause_and_save(co: KitCoroutine) -> Dictionary:
	_arena.get_node("Pilot").free()
	Controls.tap(&"pause")
	await co.frames(2)
	var paused := _arena.world.to_data()
	var notice: Label = _arena.get_node("%Notice")
	notice.text = ""
	Controls.press(_arena.get_node("%PauseMenu/%Save"))
	await _expect_soon(co, func() -> bool: return notice.text != "", "saving ends")
	_check(notice.text == "Saved", "saving succeeds")
	await co.frames(5)
	_check(_arena.world.to_data() == paused, "nothing moves during a pause")
	Controls.tap(&"pause")
	return paused


func _lose_and_rewind(co: KitCoroutine) -> void:
	var ending: Ending = _arena.get_node("%Ending")
	await _expect(co, ending.is_visible, 60.0, "a hero who does nothing loses")
	_check(not ending.is_victory and _arena.hero.health.points == 0, "the ending is a defeat")
	Controls.hold(&"rewind")
	await co.frames(20)
	_check(_arena.hero.health.points > 0 and not ending.visible, "a rewind undoes a defeat")
	Controls.release(&"rewind")
	Controls.tap(&"pause")
	await co.frames(2)
	Controls.press(_arena.get_node("%PauseMenu/%Quit"))


func _collect_saws(co: KitCoroutine) -> void:
	var hero := _arena.hero
	var pickup := _arena.world.spawn([SAWS], hero.position + Vector2(0, 90))
	await _expect(
		co, func() -> bool: return not pickup.is_alive(), 2.0, "a pickup flies to the hero"
	)
	var saws: Array = hero.entity.get_children().back().get_children()
	_check(saws.size() == 3, "the hero carries three saws")
	var start: Vector2 = saws[0].transform.position - hero.position
	await co.frames(10)
	_check(start.angle_to(saws[0].transform.position - hero.position) > 0.5, "the saws circle it")


func _send_wasp_over_lava(co: KitCoroutine) -> void:
	var wasp := _arena.world.spawn([WASP], BEHIND_LAVA)
	var steering: KitSteering2D = wasp.get_component(KitSteering2D)
	steering.target = _arena.hero.beacon.entity
	var has_crossed := func() -> bool: return _wall_watch.has_seen_flight_over_lava
	await _expect(co, has_crossed, 2.0, "a wasp flies over the lava")


func _win(co: KitCoroutine) -> String:
	# A stronger hull, so that the victory does not hang on lucky drops.
	_arena.hero.health.maximum = 500
	_arena.hero.change_health(500)
	_arena.add_child(Pilot.new())
	var ending: Ending = _arena.get_node("%Ending")
	var mites := _arena.world.query([Mite])
	var arrived := {}
	_arena.get_node("Combat").mite_destroyed.connect(
		func(kind: MiteKind, at: Vector2) -> void:
			if COURT.has_point(at):
				arrived[kind] = true
	)
	var is_over := func() -> bool:
		_most_mites = maxi(_most_mites, mites.count())
		return ending.visible
	await _expect(co, is_over, 300.0, "the game ends")
	_check(ending.is_victory and mites.count() == 0, "the last wave is won")
	_check(_most_mites >= 1000, "a thousand mites come at once")
	_check(arrived.size() == 6, "all six kinds of mite find their way to the court")
	var progress := _arena.hero.progress
	var figures := [progress.wave + 1, _most_mites, progress.kills, progress.score]
	Controls.press(ending.get_node("%Quit"))
	return "won %d waves of up to %d mites, with %d kills and %d points" % figures


func _delete_save(co: KitCoroutine) -> void:
	var title := await _reach(co, Screens.TITLE)
	for is_kept: bool in [true, false]:
		Controls.press(title.get_node("%Slot1/%Delete"))
		await co.frames(2)
		_check(Saves.exists("slot1") == is_kept, "only a second press deletes a save")


func _on_scene_changed() -> void:
	_arena = get_tree().current_scene as Arena
	if _arena:
		_world_on_arrival = _arena.world.to_data()
		_wall_watch = WallWatch.new()
		_wall_watch.trespassed.connect(
			func(expectation: String) -> void: _check(false, expectation), CONNECT_ONE_SHOT
		)
		_arena.add_child(_wall_watch)

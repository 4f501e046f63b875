extends "res://loading/fixtures/loading_case.gd"


func show_screen(path: String, properties := {}, screen := KitCutScene.new()) -> KitCutScene:
	screen.scene_path = path
	for key in properties:
		screen.set(key, properties[key])
	get_tree().root.add_child(screen)
	get_tree().current_scene = screen
	return screen


func event(kind, properties := {}) -> InputEvent:
	var made: InputEvent = kind.new()
	for name in properties:
		made.set(name, properties[name])
	return made


func key(code: Key, properties := {}) -> InputEvent:
	return event(InputEventKey, properties.merged({"keycode": code, "pressed": true}))


func click(button: MouseButton) -> InputEvent:
	return event(InputEventMouseButton, {"button_index": button, "pressed": true})


func pad(button: JoyButton) -> InputEvent:
	return event(InputEventJoypadButton, {"button_index": button, "pressed": true})


func stick(axis: JoyAxis, value: float) -> InputEvent:
	return event(InputEventJoypadMotion, {"axis": axis, "axis_value": value})


func touch() -> InputEvent:
	return event(InputEventScreenTouch, {"pressed": true})


## Checks that a loaded screen lets the ignored presses pass, and leaves for each of the others.
func check_skips(wanted: Array[InputEvent], ignored: Array, skipping: Array):
	var path := Files.level()
	for press in skipping:
		get_tree().unload_current_scene()
		var settings := {"auto_skip": false, "input_skip": true, "skip_inputs": wanted}
		var screen := show_screen(path, settings)
		var leaving := record(screen.leaving)
		await screen.skippable
		for other in ignored:
			get_tree().root.push_input(other)
			await frames(2)
			check(leaving.is_empty(), "%s skipped %s" % [other, wanted])
		get_tree().root.push_input(press)
		await frames(3)
		check(leaving.size() == 1, "%s did not skip %s" % [press, wanted])


func test_screen_with_no_script_fills_a_bar_and_changes_once():
	var path := Files.level([Files.slow(20), Files.slow(20)])
	var screen := show_screen(path)
	var bar := ProgressBar.new()
	add_child(bar)
	screen.progress_changed.connect(bar.set_as_ratio)
	var values := record(screen.progress_changed)
	var order := []
	for name in ["loaded", "skippable", "leaving"]:
		screen.connect(name, func(): order.append([name, screen.progress]))
	await get_tree().scene_changed
	await idle()
	check_rising(values)
	check_eq([bar.ratio, changes], [1.0, [path]])
	check_eq(order, [["loaded", 1.0], ["leaving", 1.0]])


func test_missing_broken_and_wrong_files_fail_once_with_the_path():
	for path in ["res://no_such.tscn", Files.texture(), Files.broken_scene(), ""]:
		var screen := show_screen(path)
		var failed := record(screen.failed)
		var loaded := record(screen.loaded)
		await screen.failed
		screen.skip()
		await idle()
		check(failed.size() == 1 and (path if path else "empty") in failed[0], str(failed))
		check_eq([loaded, changes], [[], []])
		screen.free()
	claim_engine_errors()


func test_failure_can_lead_to_another_scene_with_no_script():
	var menu := Files.level()
	var screen := show_screen("res://no_such.tscn")
	screen.failed.connect(screen.set_scene_path.bind(menu).unbind(1))
	await get_tree().scene_changed
	check_eq(changes, [menu])


func test_mashed_key_gives_one_change_after_loading():
	var path := blocked_level()
	var loaded := record(show_screen(path, {"auto_skip": false, "input_skip": true}).loaded)
	for i in 60:
		if i == 20:
			check_eq(changes, [])
			loader.shut = false
		get_tree().root.push_input(key(KEY_SPACE))
		await idle(1)
	await until(func(): return not changes.is_empty())
	await idle()
	check_eq([changes, loaded.size()], [[path], 1])


func test_key_held_from_the_screen_before_does_not_skip():
	var held := key(KEY_SPACE, {"echo": true})
	await check_skips([], [held, key(KEY_SPACE, {"pressed": false})], [key(KEY_SPACE)])


func test_empty_list_is_any_press_but_no_motion_or_wheel():
	var ignored := [event(InputEventMouseMotion), click(MOUSE_BUTTON_WHEEL_UP), stick(0, 1.0)]
	var action := event(InputEventAction, {"action": "ui_accept", "pressed": true})
	var presses := [key(KEY_Q), click(MOUSE_BUTTON_RIGHT), pad(JOY_BUTTON_Y), touch(), action]
	await check_skips([], ignored, presses)
	await check_skips([null], ignored, [key(KEY_Q)])


func test_blank_event_is_any_press_of_its_kind():
	var kinds := {
		InputEventKey: [key(KEY_A), key(KEY_ESCAPE)],
		InputEventMouseButton: [click(MOUSE_BUTTON_LEFT), click(MOUSE_BUTTON_MIDDLE)],
		InputEventJoypadButton: [pad(JOY_BUTTON_A), pad(JOY_BUTTON_START)],
		InputEventJoypadMotion: [stick(JOY_AXIS_LEFT_X, -1.0), stick(JOY_AXIS_TRIGGER_LEFT, 0.9)],
		InputEventScreenTouch: [touch()],
	}
	for kind in kinds:
		var others := kinds.keys().filter(func(other): return other != kind)
		await check_skips(
			[kind.new()], others.map(func(other): return kinds[other][0]), kinds[kind]
		)
	await check_skips([InputEventAction.new()], [key(KEY_F24)], [key(KEY_ESCAPE)])


func test_filled_event_is_that_key_button_or_action():
	var shifted := key(KEY_E, {"shift_pressed": true})
	await check_skips([key(KEY_E)], [key(KEY_F), touch()], [key(KEY_E), shifted])
	await check_skips([shifted], [key(KEY_E)], [shifted])
	var physical := event(InputEventKey, {"physical_keycode": KEY_W})
	await check_skips([physical], [key(KEY_W)], [key(KEY_Z, {"physical_keycode": KEY_W})])
	var buttons: Array[InputEvent] = [click(MOUSE_BUTTON_RIGHT), pad(JOY_BUTTON_START)]
	await check_skips(buttons, [click(MOUSE_BUTTON_LEFT), pad(JOY_BUTTON_A)], buttons)
	var slight := [stick(1, -1.0), stick(1, 0.2), stick(0, 1.0)]
	await check_skips([stick(1, 1.0)], slight, [stick(1, 0.8)])
	var actions: Array[InputEvent] = []
	for name in ["no_such_action", "ui_accept"]:
		actions.append(event(InputEventAction, {"action": name}))
	await check_skips(actions, [key(KEY_ESCAPE)], [key(KEY_ENTER), key(KEY_SPACE)])


func test_without_input_skip_only_skip_changes_the_scene():
	var screen := show_screen(Files.level(), {"auto_skip": false})
	await screen.skippable
	get_tree().root.push_input(key(KEY_SPACE))
	await idle()
	check_eq(changes, [])
	screen.skip()
	screen.skip()
	await idle()
	check_eq(changes.size(), 1)


func test_minimum_duration_outlasts_a_skip_and_ignores_the_time_scale():
	Engine.time_scale = 4.0
	var path := Files.level()
	var cached = await Scenes.load(path).wait()
	var screen := show_screen(cached.resource_path, {"minimum_duration": 1.0})
	screen.skip()
	var start := Engine.get_process_frames()
	screen.loaded.connect(func(): check(Engine.get_process_frames() - start < 59))
	while changes.is_empty():
		await idle(1)
	check_near(Engine.get_process_frames() - start, 62, 3, "frames")


func test_each_hold_needs_its_release():
	var screen := show_screen(Files.level())
	screen.loaded.connect(screen.hold)
	screen.leaving.connect(screen.hold)
	var leaving := record(screen.leaving)
	await screen.loaded
	screen.hold()
	for expected in [0, 0, 1]:
		await idle(3)
		check_eq([leaving.size(), changes], [expected, []])
		screen.release()
	await idle(3)
	check_eq([leaving.size(), changes.size()], [1, 1])


func test_pool_prewarmed_behind_the_screen_serves_the_next_scene():
	var bullet := Files.pack(Node2D.new())
	var screen := show_screen(Files.level())
	screen.hold()
	Pools.get_pool(bullet).detach_idle = true
	await Pools.get_pool(bullet).prewarm(500).wait()
	await idle()
	check_eq(changes, [])
	screen.release()
	await get_tree().scene_changed
	await frames(2)
	check(Pools.get_pool(bullet).idle_count() >= 500, str(Pools.get_pool(bullet).idle_count()))
	check_eq(Pools.acquire(bullet).get_parent(), current())
	Pools.unregister_all()


func test_misuse_gets_one_error_and_changes_nothing():
	var screen := show_screen(Files.level())
	screen.release()
	check_error("KitCutScene.release: the screen is not held")
	for seconds in [NAN, INF, -1.0]:
		screen.minimum_duration = seconds
		check_error("is not a duration")
	await until(func(): return changes.size() == 1)


func test_screen_freed_during_the_load_changes_nothing():
	var path := blocked_level()
	var screen := show_screen(path)
	await until(func(): return loader.threads().size() == 1)
	screen.free()
	loader.shut = false
	var collected := ResourceLoader.THREAD_LOAD_INVALID_RESOURCE
	await until(func(): return ResourceLoader.load_threaded_get_status(path) == collected)
	check_eq([changes, ResourceLoader.has_cached(path)], [[], false])


func test_any_handler_may_free_the_screen():
	for name in ["progress_changed", "loaded", "skippable", "leaving"]:
		var screen := show_screen(Files.level(), {"auto_skip": name != "skippable"})
		screen.connect(name, func(_value = null): screen.queue_free())
		await screen.tree_exited
		await idle(3)
	check_eq(changes, [])


func test_screen_out_of_the_tree_waits_and_loads_only_once():
	var screen := show_screen(Files.level())
	var loaded := record(screen.loaded)
	screen.loaded.connect(get_tree().root.remove_child.bind(screen))
	await screen.loaded
	await idle()
	check_eq(changes, [])
	screen.request_ready()
	add_child(screen)
	await idle()
	check_eq([loaded.size(), changes.size()], [1, 1])


func test_script_with_its_own_callbacks_keeps_the_screen_working():
	var script := GDScript.new()
	script.source_code = (
		"extends KitCutScene\nfunc _ready(): scene_path = '%s'\n" % Files.level()
		+ "func _process(_delta): pass\nfunc _input(_event): pass"
	)
	script.reload()
	get_tree().paused = true
	await show_screen("", {"auto_skip": false, "input_skip": true}, script.new()).skippable
	get_tree().root.push_input(key(KEY_A))
	await idle(3)
	check_eq(changes.size(), 1)


func test_editor_warns_of_an_empty_or_wrong_path():
	var screen := KitCutScene.new()
	var cases := {
		"": "is empty",
		"res://no_such.tscn": "does not exist",
		"uid://c0ffee1234": "does not exist",
		Files.texture(): "is not a PackedScene",
	}
	for path in cases:
		screen.scene_path = path
		check(cases[path] in "".join(screen._warnings()), str(screen._warnings()))
	screen.scene_path = Files.level()
	check(screen._warnings().is_empty())
	screen.input_skip = true
	check("Turn Auto Skip off" in screen._warnings()[0])
	screen.free()

extends "coroutine_case.gd"
## The hidden methods for other languages and for the debugger.


func test_driven_coroutine_is_called_with_each_outcome():
	var step := func(co, outcome):
		trace.append(outcome)
		match trace.size():
			1:
				co.frames(3)
			2:
				co.wait_signal(actor.valued)
			3:
				pass
			4:
				co._finish("done")
	var co := Coroutines._start_driven(actor, step, trace.append.bind("stopped"), "Steps")
	await frames(3)
	actor.valued.emit(9)
	check_eq(await frames_until_end(co), 1)
	check_eq([trace, co.result], [[null, true, 9, true], "done"])


func test_driven_coroutine_is_told_once_when_it_is_stopped():
	var other := new_actor()
	var stopped := trace.append.bind("stopped")
	Coroutines._start_driven(actor, _sleep_step, stopped, "").stop()
	Coroutines._start_driven(actor, _sleep_step, stopped, "").cancel()
	Coroutines._start_driven(actor, func(co, _outcome): co.stop(), stopped, "")
	Coroutines._start_driven(other, _sleep_step, stopped, "")
	Coroutines._start_driven(other, _sleep_step, Callable(), "")
	other.free()
	await frames(1)
	check_eq(trace, ["stopped", "stopped", "stopped", "stopped"])


func test_child_can_be_driven():
	var step := func(co, outcome): return co._finish("child") if outcome else co.frames(2)
	var child := func(co): co._drive(step, Callable(), "Child")
	var parent := start_wait(func(co): return co.run(child))
	check_eq(Coroutines._list_coroutines()[1].function, "Child")
	check_eq(await parent.wait(), "child")


func test_list_describes_each_coroutine():
	var sleeper := Coroutines.start(actor, actor.sleep.bind(1.5))
	sleeper.tag = &"nap"
	sleeper.pause()
	Coroutines.start(actor, actor.listen.bind(actor.poked))
	var parent := start_wait(func(co): return co.run(actor.tick), Coroutines.PHYSICS)
	var rows := Coroutines._list_coroutines()
	var first := {
		"id": sleeper.get_instance_id(),
		"parent": 0,
		"owner": actor,
		"function": "sleep",
		"tag": &"nap",
		"mode": Coroutines.IDLE,
		"waits_for": "1.50 s",
		"paused": true,
		"active": false,
	}
	check_eq(rows[0], first)
	var waits := rows.map(func(row): return row.waits_for)
	check_eq(waits, ["1.50 s", "signal poked", "1 child", "1 physics frame"])
	check_eq(rows[3].parent, parent.get_instance_id())
	check_eq(Coroutines._list_coroutines(2).size(), 2)


func _sleep_step(co: KitCoroutine, _outcome):
	co.seconds(10.0)

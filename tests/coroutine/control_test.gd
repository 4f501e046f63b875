extends "coroutine_case.gd"


func test_stopped_function_never_resumes_and_wait_gives_null():
	var co := Coroutines.start(actor, actor.tick)
	await frames(2)
	co.stop.call_deferred()
	check_eq(await co.wait(), null)
	co.stop()
	co.cancel()
	await frames(2)
	check_eq(trace, ["tick", "tick"])
	check_eq([co.is_running(), co.is_cancelled(), await co.wait()], [false, false, null])


func test_stop_holds_at_every_point_of_nested_awaits():
	for delay in 9:
		var co := Coroutines.start(actor, actor.nested.bind(2))
		await frames(delay)
		co.stop()
	await frames(12)
	check_eq(trace, [])


func test_stop_holds_after_plain_signals():
	var co := Coroutines.start(actor, actor.listen.bind(actor.valued))
	actor.valued.emit(1)
	actor.valued.emit(2)
	co.stop()
	actor.valued.emit(3)
	check_eq(trace, [1, 2])
	check(not actor.valued.has_connections())


func test_stop_holds_in_a_nested_function_that_awaits_plain_signals():
	var function := func(co):
		await co.next_frame()
		await actor.poked
		await actor.listen(co, actor.valued)
	var co := Coroutines.start(actor, function)
	await frames(1)
	actor.poked.emit()
	actor.valued.emit(1)
	co.stop()
	actor.valued.emit(2)
	check_eq(trace, [1])


func test_stop_holds_against_an_emission_in_progress():
	actor.valued.connect(func(_value): Coroutines.clear())
	Coroutines.start(actor, actor.listen.bind(actor.valued))
	actor.valued.emit(1)
	check_eq(trace, [])


func test_outer_function_does_not_go_on_when_the_inner_one_stops_and_returns():
	var inner := func(co):
		await co.next_frame()
		co.stop()
	start_wait(inner)
	var outer := func(co):
		await inner.call(co)
		trace.append("outer")
	Coroutines.start(actor, outer)
	await frames(2)
	check_eq(trace, [])


func test_stopping_while_running_skips_and_repeats_no_other():
	var expected := {
		"itself": ["a", "b", "c", "d", "a", "c", "d"],
		"earlier": ["a", "b", "c", "d", "b", "c", "d"],
		"later": ["a", "b", "d", "a", "b", "d"],
		"all": ["a", "b"],
	}
	for victim in expected:
		var started := {}
		var stopper := func(co):
			while await co.next_frame():
				trace.append("b")
				started.get(victim, Coroutines).call("clear" if victim == "all" else "stop")
		started.earlier = Coroutines.start(actor, actor.tick.bind("a"))
		started.itself = Coroutines.start(actor, stopper)
		started.later = Coroutines.start(actor, actor.tick.bind("c"))
		Coroutines.start(actor, actor.tick.bind("d"))
		await frames(2)
		check_eq(trace, expected[victim], victim)
		Coroutines.clear()
		started.clear()
		trace.clear()


func test_count_drops_at_once_when_a_thousand_are_stopped():
	Coroutines.start(actor, actor.tick)
	var started := range(1000).map(func(_i): return Coroutines.start(actor, actor.tick))
	check_eq(Coroutines.count(), 1001)
	for co in started:
		co.stop()
	check_eq(Coroutines.count(), 1)


func test_stop_all_and_stop_tagged_pick_their_own():
	var other := new_actor(actor)
	Coroutines.start(actor, actor.tick.bind("a"))
	Coroutines.start(other, other.tick.bind("b")).tag = &"ui"
	var kept := Coroutines.start(other, other.tick.bind("c"))
	kept.tag = &"ai"
	Coroutines.stop_all(actor)
	Coroutines.stop_tagged("ui")
	await frames(1)
	check_eq([trace, kept.tag], [["c"], &"ai"])


func test_cancel_makes_every_wait_give_false_at_once():
	var waits := [
		func(co): return co.next_frame(),
		func(co): return co.frames(9),
		func(co): return co.physics_frame(),
		func(co): return co.seconds(9.0),
		func(co): return co.real_seconds(9.0),
		func(co): return co.until(func(): return false),
		func(co): return co.wait_signal(actor.poked),
		func(co): return co.run(actor.tick),
		func(co): return co.all([actor.tick]),
		func(co): return co.any([actor.tick]),
	]
	get_tree().paused = true
	for begin in waits:
		var co := start_wait(begin)
		co.cancel()
		check_eq([co.result, co.is_cancelled(), co.is_running()], [false, true, false])
	check_eq([Coroutines.count(), Coroutines._count_held(actor)], [0, 0])


func test_cancelled_function_stops_if_it_waits_again():
	var function := func(co):
		trace.append(await co.seconds(1.0))
		await co.run(func(): trace.append("child ran"))
		trace.append("resumed")
	var co := Coroutines.start(actor, function)
	co.cancel()
	await frames(2)
	check_eq([trace, co.is_running()], [[false], false])


func test_function_that_cancels_itself_sees_it_in_its_next_wait():
	var function := func(co):
		co.cancel()
		return await co.seconds(1.0)
	check_eq(Coroutines.start(actor, function).result, false)


func test_cancel_stops_a_function_in_a_plain_await():
	var co := Coroutines.start(actor, actor.listen.bind(actor.valued))
	co.cancel()
	actor.valued.emit(1)
	check_eq([trace, co.is_running()], [[], false])


func test_condition_can_end_its_own_coroutine():
	for method in ["stop", "cancel"]:
		var at := Engine.get_process_frames() + 2
		var begin := func(co):
			return co.until(func(): return Engine.get_process_frames() == at and co.call(method))
		check_eq(await frames_until_end(start_wait(begin)), 2)
	check_eq(trace, [false])


func test_pause_keeps_the_remaining_time():
	var co := Coroutines.start(actor, actor.sleep.bind(0.5))
	await frames(10)
	co.pause()
	await frames(40)
	check_eq([co.is_paused(), co.is_running()], [true, true])
	co.resume()
	check_eq(await frames_until_end(co), 20)


func test_signal_during_a_pause_is_delivered_after_it():
	var co := Coroutines.start(actor, actor.listen.bind(actor.valued))
	co.pause()
	actor.valued.emit("first")
	actor.valued.emit("second")
	await frames(2)
	check_eq(trace, [])
	co.resume()
	await frames(1)
	check_eq(trace, ["first"])


func test_finished_handler_can_start_another():
	var restart := func(_result): Coroutines.start(actor, actor.sleep.bind(0.0, "second"))
	Coroutines.start(actor, actor.sleep.bind(0.0, "first")).finished.connect(restart)
	await frames(2)
	check_eq(trace, ["first", "second"])


func test_long_chain_of_signals_does_not_overflow_the_stack():
	var links := range(1001).map(func(_i): return new_actor())
	var relay := func(co, index):
		await co.wait_signal(links[index].poked)
		links[index + 1].poked.emit()
	for index in 1000:
		Coroutines.start(actor, relay.bind(index))
	links[0].poked.emit.call_deferred()
	await links[1000].poked
	await frames(1)
	check_eq(Coroutines.count(), 0)


func test_random_operations_agree_with_a_model():
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var owners := range(3).map(func(_i): return new_actor())
	var models := []
	for frame in 300:
		var node: Actor = owners[random.randi() % 3]
		var co := Coroutines.start(node, node.tick.bind(frame))
		models.append({co = co, node = node, label = frame, paused = false})
		var model: Dictionary = models[random.randi() % models.size()]
		match random.randi() % 8:
			0, 1:
				model.co.call(["stop", "cancel"][frame % 2])
				models.erase(model)
			2, 3, 4:
				model.paused = not model.paused
				model.co.call("pause" if model.paused else "resume")
			5, 6:
				node.process_mode = [PROCESS_MODE_DISABLED, PROCESS_MODE_INHERIT][frame % 2]
			7:
				models = models.filter(func(each): return each.node != node)
				owners[owners.find(node)] = new_actor()
				node.free()
		trace.clear()
		await frames(1)
		var active := models.filter(func(each): return not each.paused and each.node.can_process())
		check_eq(trace, active.map(func(each): return each.label), "frame %d" % frame)
		check_eq(Coroutines.count(), models.size())

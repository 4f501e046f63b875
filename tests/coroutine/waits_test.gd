extends "coroutine_case.gd"


func test_function_runs_at_once_up_to_its_first_await():
	var function := func(co):
		trace.append("before")
		await co.next_frame()
		trace.append("after")
	Coroutines.start(actor, function)
	check_eq(trace, ["before"])
	await frames(1)
	check_eq(trace, ["before", "after"])


func test_frames_and_seconds_take_their_exact_length():
	for row in [[0, 1], [1, 1], [5, 5]]:
		check_eq(await frames_until_end(start_wait(func(co): return co.frames(row[0]))), row[1])
	for row in [[-1.0, 1], [0.0, 1], [0.5, 30], [1.0, 60], [0.02, 2], [INF, -1], [1e300, -1]]:
		var co := start_wait(func(c): return c.seconds(row[0]))
		check_eq(await frames_until_end(co), row[1], "frames for %s s" % row[0])
	check(trace.all(func(outcome): return outcome == true))


func test_seconds_follow_the_time_scale():
	Engine.time_scale = 2.0
	await frames(1)
	check_eq(await frames_until_end(start_wait(func(co): return co.seconds(1.0))), 30)
	Engine.time_scale = 0.0
	await frames(1)
	check_eq(await frames_until_end(start_wait(func(co): return co.seconds(0.01))), -1)


func test_real_seconds_ignore_the_time_scale_and_count_from_the_call():
	Engine.time_scale = 0.0
	OS.delay_msec(80)
	var began := Time.get_ticks_usec()
	await start_wait(func(co): return co.real_seconds(0.05)).wait()
	check(Time.get_ticks_usec() - began >= 50_000)
	check_eq(trace, [true])


func test_physics_mode_resumes_in_physics_ticks():
	var function := func(co):
		await co.next_frame()
		trace.append(Engine.is_in_physics_frame())
		await co.seconds(0.05)
		trace.append(Engine.is_in_physics_frame())
		await co.until(func(): return Engine.get_physics_frames() % 5 == 0)
		trace.append(Engine.is_in_physics_frame())
		await co.run(func(child): await child.frames(2))
		trace.append(Engine.is_in_physics_frame())
	await Coroutines.start(actor, function, Coroutines.PHYSICS).wait()
	check_eq(trace, [true, true, true, true])


func test_physics_frame_is_one_visit_in_idle_mode():
	var function := func(co):
		await co.physics_frame()
		trace.append(Engine.is_in_physics_frame())
		await co.next_frame()
		trace.append(Engine.is_in_physics_frame())
	await Coroutines.start(actor, function).wait()
	check_eq(trace, [true, false])


func test_until_waits_for_its_condition():
	var co := start_wait(func(c): return c.until(func(): return actor.name == "Ready"))
	await frames(3)
	check_eq(trace, [])
	actor.name = "Ready"
	check_eq(await frames_until_end(co), 1)
	start_wait(func(c): return c.until(func(): return true))
	check_eq(trace, [true, true], "a condition that holds takes no frame")


func test_until_times_out():
	var co := start_wait(func(c): return c.until(func(): return false, 0.5))
	check_eq(await frames_until_end(co), 30)
	check_eq(trace, [false])


func test_until_stops_when_the_object_of_its_condition_is_freed():
	var other := new_actor()
	var co := start_wait(func(c): return c.until(other.is_queued_for_deletion))
	other.free()
	check_eq(await frames_until_end(co), 1)
	check_eq(trace, [])


func test_wait_signal_gives_the_arguments_during_the_emission():
	start_wait(func(co): return co.wait_signal(actor.poked))
	start_wait(func(co): return co.wait_signal(actor.valued))
	start_wait(func(co): return co.wait_signal(actor.paired))
	actor.poked.emit()
	actor.valued.emit(7)
	actor.paired.emit(1, "b")
	check_eq(trace, [true, 7, [1, "b"]])


func test_wait_signal_times_out_and_disconnects():
	var function := func(co):
		for i in 2:
			trace.append([await co.wait_signal(actor.valued, 0.1), co.has_timed_out()])
	var co := Coroutines.start(actor, function)
	actor.valued.emit(false)
	check_eq(await frames_until_end(co), 6)
	check_eq(trace, [[false, false], [false, true]])
	check(not actor.valued.has_connections())


func test_signal_from_another_thread_resumes_on_the_main_one():
	var emitter := RefCounted.new()
	emitter.add_user_signal("done")
	var function := func(co):
		var value = await co.wait_signal(Signal(emitter, "done"))
		return [value, OS.get_thread_caller_id() == OS.get_main_thread_id()]
	var co := Coroutines.start(actor, function)
	var thread := Thread.new()
	thread.start(func(): emitter.emit_signal("done", 3))
	thread.wait_to_finish()
	check_eq(await co.wait(), [3, true])


func test_coroutine_ends_when_the_emitter_is_freed():
	var emitter := new_actor()
	var through_wait := start_wait(func(co): return co.wait_signal(emitter.poked))
	var direct := Coroutines.start(actor, actor.listen.bind(emitter.poked))
	emitter.free()
	check_eq(await through_wait.wait(), null)
	check_eq(await direct.wait(), null)
	check_eq([trace, Coroutines.count()], [[], 0])


func test_plain_awaits_give_what_they_give_without_a_launcher():
	var function := func():
		trace.append(await actor.poked)
		trace.append(await actor.valued)
		trace.append(await actor.paired)
		await get_tree().create_timer(0.05).timeout
		await create_tween().tween_interval(0.05).finished
		return "done"
	var co := Coroutines.start(actor, function)
	actor.poked.emit()
	actor.valued.emit(7)
	actor.paired.emit(1, 2)
	check_eq(await co.wait(), "done")
	check_eq(trace, [null, 7, [1, 2]])


func test_nested_awaits_pass_their_results_up():
	check_eq(await Coroutines.start(actor, actor.nested.bind(2)).wait(), "woke")
	check_eq(trace, ["woke", 0, 1, 2])


func test_coroutines_due_together_resume_in_the_order_of_their_start():
	Coroutines.start(actor, actor.sleep.bind(0.05, "a"))
	start_wait(func(co): return co.frames(3))
	Coroutines.start(actor, actor.sleep.bind(0.04, "c"))
	await frames(3)
	check_eq(trace, ["a", true, "c"])

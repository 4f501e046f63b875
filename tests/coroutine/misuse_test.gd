extends "coroutine_case.gd"


func test_bad_starts_report_and_start_nothing():
	check_eq(Coroutines.start(null, actor.tick), null)
	check_error("Coroutines.start: the owner is null")
	check_eq(Coroutines.start(RefCounted.new(), actor.tick), null)
	check_error("is not a node")
	check_eq(Coroutines.start(actor, Callable()), null)
	check_error("Coroutines.start: the Callable is empty")
	check_eq(Coroutines.start(actor, Callable(actor, "no_such_method")), null)
	check_error("does not exist")
	check_eq(Coroutines.start(actor, actor.tick, 1 << 40), null)
	check_error("is not a mode")
	check_eq(Coroutines.after(actor, NAN, actor.get_name), null)
	check_error("Coroutines.after: the time is NaN")
	check_eq(Coroutines.every(actor, 1.0, Callable()), null)
	check_error("Coroutines.every: the Callable is empty")
	check_eq(Coroutines.count(), 0)


func test_freed_owner_is_reported():
	var freed := Node.new()
	freed.free()
	check_eq(Coroutines.start(freed, actor.tick), null)
	check_error("Coroutines.start: the owner is null, was freed")
	Coroutines.stop_all(freed)
	check_error("Coroutines.stop_all: the owner is null, was freed")


func test_bad_stops_report_and_stop_nothing():
	Coroutines.start(actor, actor.tick)
	Coroutines.stop_all(null)
	Coroutines.stop_tagged(&"")
	check_errors(["the owner is null", "the tag is empty"])
	check_eq(Coroutines.count(), 1)


func test_function_with_missing_arguments_is_reported():
	check(not Coroutines.start(actor, actor.sleep).is_running())
	check_error("sleep cannot be called with the coroutine")
	var never := start_wait(func(co): return co.until(func(_value): return true))
	check_error("cannot be called with no arguments")
	var timer := Coroutines.every(actor, 0.0, actor.set_name)
	await frames(3)
	check_error("Coroutines.every")
	check(not never.is_running() and not timer.is_running())


func test_refused_wait_reports_takes_a_frame_and_gives_null():
	var refused := [
		[func(co): return co.seconds(NAN), "KitCoroutine.seconds: the time is NaN"],
		[func(co): return co.real_seconds(NAN), "NaN"],
		[func(co): return co.frames(-1), "the count is -1"],
		[func(co): return co.until(Callable()), "the Callable is empty"],
		[func(co): return co.until(actor.is_inside_tree, NAN), "NaN"],
		[func(co): return co.wait_signal(Signal()), "the signal does not exist"],
		[func(co): return co.wait_signal(Signal(actor, "nope")), "the signal does not exist"],
		[func(co): return co.run(Callable()), "the Callable is empty"],
		[func(co): return co.all([actor.tick, 3]), "item 1 is not a Callable"],
		[func(co): return co.any([]), "the list is empty"],
	]
	for row in refused:
		trace.clear()
		check_eq(await frames_until_end(start_wait(row[0])), 1)
		check_error(row[1])
		check_eq(trace, [null])


func test_wait_from_outside_is_refused_and_disturbs_nothing():
	var co := Coroutines.start(actor, actor.sleep.bind(0.1))
	await co.seconds(5.0)
	check_error("outside this coroutine's own function")
	check_eq(await frames_until_end(co), 5)


func test_forgotten_await_is_reported():
	var forgetful := func(co):
		co.seconds(1.0)
		await co.next_frame()
		co.run(actor.tick)
	check_eq(await frames_until_end(Coroutines.start(actor, forgetful)), 1)
	check_errors(["not awaited", "not awaited"])
	check_eq(Coroutines.count(), 0)


func test_waiting_function_called_without_await_is_reported_and_leaks_nothing():
	var caller := func(co):
		actor.call("nested", co, 1)
		await actor.poked
	Coroutines.start(actor, caller)
	check_error("not awaited")
	await frames(10)
	check_eq(trace, [])


func test_forgotten_await_disturbs_no_other_coroutine():
	var sleeper := Coroutines.start(actor, actor.nested.bind(1))
	await frames(1)
	Coroutines.start(actor, func(co): co.next_frame())
	check_error("not awaited")
	check_eq(await sleeper.wait(), "woke")


func test_emitting_the_signal_of_a_wait_resumes_nothing():
	var function := func(co):
		var gate: Signal = co.seconds(10.0)
		trace.append(gate)
		await gate
	var co := Coroutines.start(actor, function)
	trace[0].emit()
	await frames(2)
	check(co.is_running())


func test_function_that_starts_itself_forever_is_reported():
	_start_again()
	check_error("have started each other")


func test_calls_from_another_thread_are_refused():
	var co := Coroutines.start(actor, actor.tick)
	var calls := [
		Coroutines.start.bind(actor, actor.tick),
		Coroutines.after.bind(actor, 1.0, actor.get_name),
		Coroutines.stop_all.bind(actor),
		Coroutines.stop_tagged.bind(&"tag"),
		Coroutines.clear,
		Coroutines.count,
		co.next_frame,
		co.stop,
		co.cancel,
		co.pause,
		co.wait,
		co.set_tag.bind(&"tag"),
	]
	for callable in calls:
		var thread := Thread.new()
		thread.start(callable)
		thread.wait_to_finish()
		check_error("another thread")
	await frames(1)
	check_eq([trace, Coroutines.count()], [["tick"], 1])


func _start_again():
	Coroutines.start(actor, _start_again)

extends "coroutine_case.gd"


func test_after_calls_once_and_gives_the_result():
	var co := Coroutines.after(actor, 0.5, func(): return "rang")
	check_eq(await frames_until_end(co), 30)
	check_eq(co.result, "rang")


func test_every_keeps_its_beat():
	Coroutines.every(actor, 0.025, trace.append.bind(1))
	await frames(600)
	check_eq(trace.size(), 400)


func test_every_zero_calls_once_a_frame():
	Coroutines.every(actor, 0.0, trace.append.bind(1))
	check_eq(trace, [])
	await frames(5)
	check_eq(trace.size(), 5)


func test_frame_of_five_seconds_makes_one_call_and_no_burst():
	Coroutines.every(actor, 0.1, trace.append.bind(1))
	Engine.time_scale = 300.0
	await frames(1)
	check_near(get_process_delta_time(), 5.0, 0.001)
	Engine.time_scale = 1.0
	await frames(5)
	check_eq(trace.size(), 1)


func test_timers_run_in_physics_mode():
	var timer := Coroutines.after(actor, 0.05, Engine.is_in_physics_frame, Coroutines.PHYSICS)
	check_eq(await timer.wait(), true)


func test_ended_timers_do_not_call_and_hold_nothing():
	for method in ["stop", "cancel"]:
		Coroutines.after(actor, 0.0, trace.append.bind(1)).call(method)
		Coroutines.every(actor, 0.0, trace.append.bind(1)).call(method)
	await frames(2)
	check_eq([trace, Coroutines.count(), Coroutines._count_held(actor)], [[], 0, 0])


func test_every_can_end_itself():
	for method in ["stop", "cancel"]:
		var timers := []
		var callback := func():
			trace.append(method)
			timers.pop_back().call(method)
		timers.append(Coroutines.every(actor, 0.0, callback))
	await frames(3)
	check_eq([trace, Coroutines.count()], [["stop", "cancel"], 0])


func test_every_ends_when_the_object_of_its_callable_is_freed():
	var other := new_actor()
	var co := Coroutines.every(actor, 0.0, other.get_name)
	other.free()
	check_eq(await frames_until_end(co), 1)

extends "coroutine_case.gd"


func test_run_gives_the_result_in_the_frame_in_which_the_child_ends():
	var co := start_wait(func(c): return c.run(actor.sleep.bind(0.05, "child")))
	check_eq(Coroutines.count(), 2)
	check_eq(await frames_until_end(co), 3)
	check_eq(co.result, "child")


func test_child_that_never_waits_takes_no_frame():
	check_eq(start_wait(func(co): return co.run(func(): return 5)).result, 5)


func test_all_gives_the_results_in_the_order_of_the_list():
	var list: Array[Callable] = [
		actor.sleep.bind(0.1, "slow"), func(): return "instant", actor.sleep.bind(0.05, "quick")
	]
	check_eq(await start_wait(func(co): return co.all(list)).wait(), ["slow", "instant", "quick"])
	check_eq(start_wait(func(co): return co.all([])).result, [])


func test_any_gives_the_first_result_and_stops_the_others():
	var list := [actor.sleep.bind(0.1, "slow"), actor.sleep.bind(0.05, "quick")]
	check_eq(await start_wait(func(co): return co.any(list)).wait(), "quick")
	await frames(10)
	check_eq([trace, Coroutines.count()], [["quick", "quick"], 0])


func test_any_starts_no_more_children_once_it_is_decided():
	var list := [func(): return "first", func(): trace.append("second ran")]
	start_wait(func(co): return co.any(list))
	check_eq(trace, ["first"])


func test_stopped_child_gives_null_and_cannot_win():
	var quitter := func(co):
		co.stop()
		await co.next_frame()
	var list := [quitter, actor.sleep.bind(0.05)]
	check_eq(await start_wait(func(co): return co.any(list)).wait(), "woke")
	check_eq(await start_wait(func(co): return co.all(list)).wait(), [null, "woke"])
	trace.clear()
	await start_wait(func(co): return co.run(quitter)).wait()
	check_eq(trace, [null])


func test_parent_goes_on_when_its_child_is_stopped_from_outside():
	var child := func(co):
		co.tag = &"child"
		await co.seconds(10.0)
	var parent := start_wait(func(co): return co.run(child))
	Coroutines.stop_tagged(&"child")
	check_eq(await frames_until_end(parent), 1)
	check_eq(trace, [null])


func test_stop_ends_all_descendants():
	var middle := actor.wait_for.bind(func(co): return co.all([actor.tick, actor.tick]))
	var parent := start_wait(func(co): return co.run(middle))
	check_eq(Coroutines.count(), 4)
	parent.stop()
	check_eq(Coroutines.count(), 0)
	await frames(2)
	check_eq(trace, [])


func test_cancel_reaches_the_children_first_and_holds_nothing():
	var parent := start_wait(func(co): return co.run(actor.tick.bind("child")))
	parent.cancel()
	check_eq(trace, ["child cancelled", false])
	check_eq([Coroutines.count(), Coroutines._count_held(actor)], [0, 0])


func test_pause_reaches_the_children():
	var parent := start_wait(func(co): return co.run(actor.sleep.bind(0.05)))
	parent.pause()
	await frames(10)
	parent.resume()
	check_eq(await frames_until_end(parent), 3)


func test_child_can_stop_or_cancel_its_parent_while_starting():
	for method in ["stop", "cancel"]:
		var begin := func(co):
			return co.all([func(): co.call(method), func(): trace.append("second ran")])
		check(not start_wait(begin).is_running())
	check_eq([trace, Coroutines.count()], [[false], 0])


func test_long_chain_of_children_unwinds():
	check_eq(await Coroutines.start(actor, _chain.bind(3000)).wait(), 3000)


func _chain(co: KitCoroutine, left: int) -> int:
	if left % 50 == 0:
		await co.next_frame()
	return 0 if left == 0 else 1 + await co.run(_chain.bind(left - 1))

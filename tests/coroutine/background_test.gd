extends "coroutine_case.gd"
## Work on a thread, signals among children, and tweens that a coroutine leads.


class Worker:
	extends Node

	static var ended := 0

	var gate := Semaphore.new()
	var has_begun := false

	func work(answer := 1):
		has_begun = true
		gate.wait()
		OS.delay_msec(20)
		has_begun = false
		ended += 1
		return [answer, OS.get_thread_caller_id() != OS.get_main_thread_id()]

	func run(co: KitCoroutine):
		return await co.background(work.bind(42))


func until(condition: Callable) -> bool:
	var deadline := Time.get_ticks_msec() + 20_000
	while not condition.call() and Time.get_ticks_msec() < deadline:
		OS.delay_msec(1)
		await frames(1)
	return check(condition.call(), "it never happened")


func new_worker() -> Worker:
	Worker.ended = 0
	var worker := Worker.new()
	add_child(worker)
	return worker


func slide(seconds := 1.0) -> Tween:
	var node := Node2D.new()
	add_child(node)
	var tween := node.create_tween()
	tween.tween_property(node, "position:x", 60.0, seconds)
	return tween


func test_function_runs_on_a_thread_and_its_result_waits_out_a_pause():
	var worker := new_worker()
	var co := Coroutines.start(worker, worker.run)
	await until(func(): return worker.has_begun)
	co.pause()
	worker.gate.post()
	await until(func(): return Worker.ended == 1)
	await frames(3)
	check(co.is_running())
	co.resume()
	check_eq(await co.wait(), [42, true])


func test_cancelled_wait_gives_false_at_once():
	var worker := new_worker()
	var co := Coroutines.start(worker, worker.run)
	await until(func(): return worker.has_begun)
	co.cancel()
	check_eq(co.result, false)
	worker.gate.post()


func test_node_that_is_freed_waits_for_its_running_method():
	var worker := new_worker()
	var co := Coroutines.start(worker, worker.run)
	await until(func(): return worker.has_begun)
	worker.gate.post()
	worker.queue_free()
	await frames(2)
	check_eq([Worker.ended, co.is_running()], [1, false])


func test_each_piece_of_work_runs_once_also_if_its_node_is_moved():
	var worker := new_worker()
	var started := range(12).map(func(_i): return Coroutines.start(worker, worker.run))
	worker.gate.post(12)
	worker.reparent(actor)
	for co in started:
		check_eq(await co.wait(), [42, true])
	await frames(3)
	check_eq(Worker.ended, 12)
	check(not worker.tree_exiting.has_connections())


func test_function_with_parameters_left_stops_the_coroutine():
	var co := start_wait(func(own): return own.background(actor.sleep))
	await until(func(): return not co.is_running())
	check_error("cannot be called with no arguments")
	check_eq(trace, [])


func test_all_gives_the_results_of_signals_and_functions_in_order():
	var items := [actor.valued, actor.sleep.bind(0.05), actor.poked, actor.paired]
	var co := start_wait(func(own): return own.all(items))
	actor.poked.emit()
	actor.paired.emit(1, 2)
	await frames(6)
	actor.valued.emit(7)
	check_eq(co.result, [7, "woke", true, [1, 2]])


func test_any_ends_with_the_first_signal_and_lets_go_of_the_others():
	var gone := new_actor()
	var co := start_wait(func(own): return own.any([gone.poked, actor.poked, actor.valued]))
	gone.free()
	await frames(2)
	actor.valued.emit("first")
	check_eq([co.result, actor.poked.has_connections(), Coroutines.count()], ["first", false, 0])


func test_own_wait_among_the_items_is_refused():
	var co := start_wait(func(own): return own.any([actor.poked, own.seconds(1.0)]))
	check_error("item 1 is a wait of the coroutine itself")
	check(await frames_until_end(co) in [1, 2])


func test_tween_gives_true_at_its_end_and_false_if_it_is_killed():
	var tweens := [slide(0.1), slide()]
	var started := tweens.map(func(it): return start_wait(func(own): return own.tween(it)))
	tweens[1].kill()
	await frames(10)
	check_eq(started.map(func(co): return co.result), [true, false])
	check_eq(start_wait(func(own): return own.tween(tweens[0])).result, true)


func test_tween_pauses_and_ends_with_its_coroutine():
	for end in ["stop", "cancel"]:
		var tween := slide()
		var co := start_wait(func(own): return own.run(func(child): await child.tween(tween)))
		await frames(5)
		co.pause()
		var elapsed := tween.get_total_elapsed_time()
		await frames(5)
		check_eq(tween.get_total_elapsed_time(), elapsed)
		co.resume()
		await frames(5)
		check_near(tween.get_total_elapsed_time(), elapsed + 5 * FRAME, 0.001)
		co.call(end)
		check(not tween.is_valid(), end)

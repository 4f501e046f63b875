extends "coroutine_case.gd"


func test_function_that_never_awaits_still_gives_its_result():
	var co := Coroutines.start(actor, func(_co): return 42)
	co.finished.connect(trace.append)
	check_eq([co.is_running(), co.result, await co.wait(), trace], [false, 42, 42, []])
	await frames(2)
	check_eq(trace, [42], "finished fires once, after the call")


func test_result_can_be_an_object():
	var made := RefCounted.new()
	check_eq(await Coroutines.start(actor, actor.sleep.bind(0.0, made)).wait(), made)


func test_result_can_be_a_freed_object():
	var function := func(co):
		var node := Node.new()
		await co.next_frame()
		node.free()
		return node
	var parent := start_wait(func(co): return co.all([function]))
	check(not is_instance_valid(await Coroutines.start(actor, function).wait()))
	check(not is_instance_valid(parent.result[0]))
	check(not is_instance_valid(await Coroutines.after(actor, 0.0, parent.result.front).wait()))


## Needs the editor's build: only there does a script's mistake end its function with an error.
func test_script_error_ends_only_its_own_coroutine():
	var faulty := func(co):
		await co.next_frame()
		return trace[99]
	var co := Coroutines.start(actor, faulty)
	Coroutines.start(actor, actor.tick)
	check_eq([await co.wait(), trace], [null, ["tick"]])
	check_error("99")


func test_finished_fires_without_a_reference_and_while_paused():
	Coroutines.start(actor, actor.tick).finished.connect(trace.append)
	get_tree().paused = true
	Coroutines.clear()
	await frames(2)
	check_eq(trace, [null])

extends "coroutine_case.gd"


class Napper:
	extends Node

	var sleepy := false

	func _process(_delta):
		if sleepy:
			process_mode = PROCESS_MODE_DISABLED


func test_freed_owner_ends_its_coroutines_nested_or_not():
	for delay in 5:
		var doomed := new_actor()
		var started := [
			Coroutines.start(doomed, doomed.sleep.bind(0.1)),
			Coroutines.start(doomed, doomed.nested.bind(2)),
			Coroutines.start(doomed, doomed.listen.bind(actor.poked)),
			Coroutines.start(doomed, actor.sleep.bind(0.1)),
		]
		await frames(delay)
		doomed.free()
		actor.poked.emit()
		check(not started.any(func(co): return co.is_running()))
		started[3].cancel()
		check_eq(Coroutines.count(), 0)
		check_eq(await started[0].wait(), null)
	await frames(12)
	check_eq(trace, [])


func test_owner_freed_by_an_earlier_coroutine_of_the_same_frame():
	var doomed := new_actor()
	Coroutines.after(actor, 0.0, func(): doomed.free())
	Coroutines.start(doomed, actor.tick)
	await frames(2)
	check_eq(trace, [])


func test_coroutine_ends_when_the_object_of_its_function_is_freed():
	var other := new_actor()
	var co := Coroutines.start(actor, other.tick)
	other.free()
	check_eq(await frames_until_end(co), 1)


func test_wait_does_not_advance_while_the_tree_is_paused():
	var co := Coroutines.start(actor, actor.sleep.bind(1.0))
	await frames(20)
	get_tree().paused = true
	await frames(100)
	get_tree().paused = false
	check_eq(await frames_until_end(co), 40)


func test_process_mode_of_the_owner_decides_during_a_pause():
	var modes := [PROCESS_MODE_PAUSABLE, PROCESS_MODE_WHEN_PAUSED, PROCESS_MODE_ALWAYS]
	for mode in modes:
		var node := new_actor()
		node.process_mode = mode
		Coroutines.start(node, node.tick.bind(mode))
	await frames(1)
	get_tree().paused = true
	await frames(1)
	check_eq(trace, [modes[0], modes[2], modes[1], modes[2]])


func test_wait_does_not_advance_while_an_ancestor_is_disabled():
	var co := Coroutines.start(actor, actor.sleep.bind(0.5))
	await frames(10)
	process_mode = PROCESS_MODE_DISABLED
	await frames(50)
	process_mode = PROCESS_MODE_INHERIT
	check_eq(await frames_until_end(co), 20)


func test_wait_does_not_advance_out_of_the_tree():
	for delay in [0, 10]:
		var node := new_actor()
		var co := Coroutines.start(node, node.sleep.bind(0.5))
		await frames(delay)
		remove_child(node)
		await frames(50)
		actor.add_child(node)
		check_eq(await frames_until_end(co), 30 - delay)


func test_owner_that_never_entered_the_tree_can_be_freed_on_a_thread():
	var node := Node.new()
	var co := Coroutines.start(node, actor.tick)
	await frames(2)
	var thread := Thread.new()
	thread.start(func(): node.free())
	thread.wait_to_finish()
	check_eq([await co.wait(), trace, Coroutines.count()], [null, [], 0])


func test_owner_can_disable_itself_on_the_thread_of_its_process_group():
	var node := Napper.new()
	node.process_thread_group = PROCESS_THREAD_GROUP_SUB_THREAD
	add_child(node)
	Coroutines.start(node, actor.tick)
	await frames(1)
	node.sleepy = true
	await frames(5)
	check_eq(trace, ["tick"])


func test_owner_can_end_its_coroutines_while_it_is_being_freed():
	var doomed := new_actor()
	var cancelled := Coroutines.start(doomed, doomed.tick)
	Coroutines.start(doomed, doomed.nested.bind(3))
	doomed.tree_exiting.connect(cancelled.cancel)
	doomed.tree_exiting.connect(Coroutines.stop_all.bind(doomed))
	await frames(1)
	doomed.queue_free()
	await frames(2)
	check_eq([trace, Coroutines.count()], [["tick", "tick cancelled"], 0])


func test_start_works_while_the_owner_is_setting_up_its_children():
	var parent := Node.new()
	var child := Node.new()
	parent.add_child(child)
	child.ready.connect(func(): Coroutines.start(parent, actor.tick))
	add_child(parent)
	await frames(2)
	check_eq(trace, ["tick", "tick"])


func test_owner_shows_no_new_child():
	actor.child_entered_tree.connect(trace.append)
	Coroutines.start(actor, actor.sleep.bind(1.0))
	await frames(2)
	var copy := actor.duplicate(0)
	check_eq([trace, actor.get_children(), copy.get_children(true)], [[], [], []])
	copy.free()


func test_coroutine_survives_the_removal_of_internal_children():
	Coroutines.start(actor, actor.tick)
	await frames(1)
	actor.get_child(0, true).free()
	await frames(1)
	actor.remove_child(actor.get_child(0, true))
	await frames(1)
	check_eq(trace.size(), 3)


func test_local_launcher_counts_and_clears_only_its_own():
	var local := _new_launcher()
	local.start(actor, actor.tick.bind("local")).tag = &"both"
	Coroutines.start(actor, actor.tick.bind("global")).tag = &"both"
	check_eq([local.count(), Coroutines.count()], [1, 1])
	await frames(1)
	local.stop_tagged(&"both")
	local.stop_all(actor)
	local.clear()
	await frames(1)
	check_eq(trace, ["local", "global", "global"])


func test_local_launcher_halts_and_ends_its_coroutines():
	var local := _new_launcher()
	var co := local.start(actor, actor.tick)
	local.process_mode = PROCESS_MODE_DISABLED
	await frames(2)
	local.process_mode = PROCESS_MODE_INHERIT
	await frames(1)
	local.free()
	check_eq([await co.wait(), trace], [null, ["tick"]])


func test_coroutine_can_free_its_own_launcher():
	var local := _new_launcher()
	var co := local.after(actor, 0.0, func(): local.free())
	local.start(actor, actor.tick)
	await co.wait()
	check_eq(trace, [])


func _new_launcher() -> KitCoroutineLauncher:
	var launcher := KitCoroutineLauncher.new()
	add_child(launcher)
	return launcher


func test_function_whose_object_is_freed_stops_without_an_error_at_any_depth():
	var helper := new_actor()
	var callee_dies := start_wait(func(co): return await helper.sleep(co, 0.05))
	var caller_dies := Coroutines.start(actor, helper.wait_for.bind(actor.sleep.bind(0.05)))
	var listener_dies := Coroutines.start(actor, helper.listen.bind(actor.poked))
	helper.free()
	actor.poked.emit()
	await frames(5)
	for co in [callee_dies, caller_dies, listener_dies]:
		check_eq([co.is_running(), co.result], [false, null])
	check_eq(trace, ["woke"])


func test_count_drops_at_once_however_an_owner_is_freed():
	var owners := [Node.new(), Node.new(), new_actor(), new_actor()]
	for holder in owners:
		Coroutines.every(holder, 1.0, get_name)
	var thread := Thread.new()
	thread.start(func(): owners[0].free())
	thread.wait_to_finish()
	check_eq(Coroutines.count(), 3)
	owners[1].free()
	owners[2].free()
	check_eq(Coroutines.count(), 1)
	await frames(2)
	owners[3].free()
	check_eq(Coroutines.count(), 0)

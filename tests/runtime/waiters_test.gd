extends TestCase
## A function whose object is freed while it awaits a task leaves nothing behind.


class Waiter:
	extends Node

	## Notes the task and a local, both of which only the suspended function keeps.
	func wait_for(start: Callable, kept: Array):
		var task: RefCounted = start.call()
		var local := RefCounted.new()
		kept.append_array([weakref(task), weakref(local)])
		await task.wait()
		kept.append("resumed")

	func wait_through_a_call(start: Callable, kept: Array):
		var local := RefCounted.new()
		kept.append(weakref(local))
		await wait_for(start, kept)

	func wait_for_another(other: Waiter, start: Callable, kept: Array):
		var local := RefCounted.new()
		kept.append(weakref(local))
		await other.wait_for(start, kept)


func starters() -> Dictionary:
	var pool := KitPool.new()
	pool.scene = PackedScene.new()
	var root := Node.new()
	pool.scene.pack(root)
	root.free()
	pool.initial_size = 0
	add_child(pool)
	var fading_voice := func():
		var voice := Sounds.play(AudioStreamPolyphonic.new())
		voice.fade_out(0.05)
		return voice
	return {
		"coroutine": Coroutines.after.bind(self, 0.05, get_name),
		"prewarm": pool.prewarm.bind(1),
		"save": Saves.save_async.bind("slot", 7),
		"load": Scenes.load.bind("res://missing.tscn"),
		"voice": fading_voice,
	}


func test_waiter_that_is_freed_leaves_neither_its_task_nor_its_locals():
	var all := starters()
	for kind in all:
		for method in ["wait_for", "wait_through_a_call"]:
			for end in ["free", "queue_free", "queue_free outside the tree"]:
				var waiter := Waiter.new()
				var kept := []
				if "outside" not in end:
					add_child(waiter)
				waiter.call(method, all[kind], kept)
				waiter.call(end.get_slice(" ", 0))
				check(await _are_freed(kept), "%s, %s, %s" % [kind, method, end])


func test_caller_on_another_node_is_freed_with_that_node():
	var caller := Waiter.new()
	var callee := Waiter.new()
	var kept := []
	add_child(caller)
	add_child(callee)
	caller.wait_for_another(callee, starters().coroutine, kept)
	await frames(1)
	callee.free()
	check(await _are_freed(kept.slice(1)), "the callee's")
	caller.free()
	check(await _are_freed(kept), "the caller's")


func test_waiters_that_resume_and_waiters_that_die_leave_no_objects_among_many_that_wait():
	var endless := Coroutines.after(self, INF, get_name)
	var patient := Waiter.new()
	add_child(patient)
	for i in 200:
		patient.wait_for(func(): return endless, [])
	await frames(2)
	var before := Performance.get_monitor(Performance.OBJECT_COUNT)
	for i in 300:
		var waiter := Waiter.new()
		add_child(waiter)
		waiter.wait_through_a_call(Coroutines.after.bind(self, 0.0, get_name), [])
		await frames(i % 3)
		waiter.free()
	await frames(40)
	check(Performance.get_monitor(Performance.OBJECT_COUNT) <= before + 1)


func after_each():
	# The mixer's thread lets go of stopped sounds, and the exit must not come before that.
	OS.delay_msec(100)


func _are_freed(kept: Array) -> bool:
	var deadline := Time.get_ticks_msec() + 5000
	while Time.get_ticks_msec() < deadline:
		await frames(1)
		if kept.all(func(it): return it is WeakRef and it.get_ref() == null):
			return true
	return false

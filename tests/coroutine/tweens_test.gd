extends "coroutine_case.gd"
## Waits for the signals of a tween, which emits nothing when it dies.

var door: Node2D


func before_each():
	super()
	door = Node2D.new()
	add_child(door)


func test_waits_end_when_the_tween_is_killed_or_loses_its_node():
	for is_killed in [true, false]:
		var tween := _slide()
		var waiting := []
		for awaited in [tween.finished, tween.step_finished, tween.loop_finished]:
			waiting += _wait_in_every_way(awaited)
		await frames(3)
		check_eq(Coroutines.count(), waiting.size())
		if is_killed:
			tween.kill()
		else:
			door.queue_free()
		await frames(3)
		check_eq([Coroutines.count(), trace], [0, []])


func test_wait_for_a_tween_that_has_already_ended_does_not_hang():
	var tween := _slide(0.01)
	await tween.finished
	await frames(2)
	_wait_in_every_way(tween.finished)
	await frames(2)
	check_eq([Coroutines.count(), trace], [0, []])


func test_wait_with_a_timeout_for_a_killed_tween_times_out():
	var tween := _slide()
	var co := start_wait(func(c): return c.wait_signal(tween.finished, 0.1))
	tween.kill()
	check_eq(await co.wait(), false)


func test_paused_stopped_and_detached_tweens_keep_it_waiting():
	var tween := _slide(0.1)
	var co := start_wait(func(c): return c.wait_signal(tween.finished))
	for halt in [tween.pause, tween.stop, remove_child.bind(door)]:
		halt.call()
		await frames(10)
		check(co.is_running())
	add_child(door)
	tween.play()
	check_eq(await co.wait(), true)


func test_tween_that_finishes_during_a_pause_of_the_coroutine_is_not_missed():
	var tween := _slide(0.05)
	var co := start_wait(func(c): return c.wait_signal(tween.finished))
	co.pause()
	await frames(10)
	check(not tween.is_valid())
	co.resume()
	check_eq(await co.wait(), true)


func test_death_of_an_earlier_tween_leaves_a_later_wait_alone():
	var tween := _slide()
	var function := func(co):
		await co.wait_signal(tween.finished, 0.0)
		tween.kill()
		return await co.frames(5)
	check_eq(await Coroutines.start(actor, function).wait(), true)


func test_parent_goes_on_when_the_tween_of_its_child_dies():
	var tween := _slide()
	var co := start_wait(func(c): return c.all([actor.listen.bind(tween.finished)]))
	tween.kill()
	check_eq(await co.wait(), [null])


func _slide(seconds := 10.0) -> Tween:
	var tween := door.create_tween()
	tween.tween_property(door, "position:x", 100.0, seconds)
	return tween


func _wait_in_every_way(awaited: Signal) -> Array:
	var object := awaited.get_object()
	return [
		Coroutines.start(actor, _await_holding.bind(awaited, object)),
		Coroutines.start(actor, _await_holding.bind(awaited, object), Coroutines.PHYSICS),
		start_wait(func(co): return co.wait_signal(awaited)),
	]


func _await_holding(_co: KitCoroutine, awaited: Signal, _object: Object):
	await awaited
	trace.append("resumed")

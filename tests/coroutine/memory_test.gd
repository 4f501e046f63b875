extends "coroutine_case.gd"


func test_stopped_function_keeps_its_locals_until_its_owner_is_freed():
	await Coroutines.start(actor, actor.sleep.bind(0.0)).wait()
	await frames(2)
	var before := _objects()
	var other := new_actor()
	for i in 50:
		Coroutines.start(other, other.tick).stop()
		Coroutines.start(other, other.nested.bind(1))
		await frames(1)
		Coroutines.stop_all(other)
	check_eq([Coroutines._count_held(other), Coroutines._count_held(actor)], [150, 0])
	check_eq(Coroutines._count_held(self), 150, "held within an ancestor")
	other.free()
	await frames(2)
	check_eq(_objects(), before)


func test_finished_and_cancelled_coroutines_leave_nothing():
	await Coroutines.start(actor, actor.nested.bind(0)).wait()
	await frames(2)
	var before := _objects()
	for i in 200:
		Coroutines.start(actor, actor.tick).cancel()
		Coroutines.start(actor, actor.nested.bind(1))
		Coroutines.every(actor, 1.0, actor.get_name).stop()
	await frames(12)
	check_eq(_objects(), before)


func test_states_of_freed_helpers_do_not_pile_up_on_a_lasting_owner():
	for i in 500:
		var helper := new_actor()
		Coroutines.start(actor, helper.tick).stop()
		helper.free()
	check(Coroutines._count_held(actor) <= 8)


func test_exit_is_clean_in_every_state():
	for scenario in ["methods", "foreign", "lambdas", "late"]:
		var arguments := ["res://coroutine/exit_game.tscn", "--", scenario]
		var run := run_godot(arguments)
		check_clean_exit(run)
		check("quitting" in run.output, scenario)


func _objects() -> int:
	return int(Performance.get_monitor(Performance.OBJECT_COUNT))

extends "../coroutine/coroutine_case.gd"

var lighthouse: Node2D


func before_each():
	lighthouse = ClassDB.instantiate("Lighthouse")
	add_child(lighthouse)


func after_each():
	pass


func test_future_runs_at_once_and_keeps_time():
	lighthouse.flash(0.1)
	check_eq([lighthouse.flashes, Coroutines.count()], [1, 1])
	await frames(12)
	check_eq(lighthouse.flashes, 3)
	check_eq(Coroutines._list_coroutines()[0].function, "example_game::futures::Lighthouse::flash")


func test_stopped_future_is_dropped_and_holds_nothing():
	var co: KitCoroutine = lighthouse.flash(0.0)
	co.stop()
	await frames(2)
	check_eq([lighthouse.flashes, await co.wait(), Coroutines._count_held(null)], [1, null, 0])
	check_eq(co.get_reference_count(), 1)


func test_cancelled_future_returns():
	var co: KitCoroutine = lighthouse.flash(9.0)
	co.cancel()
	check_eq(co.result, 1)


func test_future_stands_still_and_ends_with_its_owner():
	var co: KitCoroutine = lighthouse.flash(0.0)
	get_tree().paused = true
	await frames(3)
	check_eq(lighthouse.flashes, 1)
	lighthouse.free()
	check_eq(await co.wait(), null)


func test_refused_wait_takes_a_frame():
	var co: KitCoroutine = lighthouse.flash(NAN)
	check_error("Waits::seconds: the time is NaN")
	check_eq(await frames_until_end(co), 1)


func test_future_runs_on_a_local_launcher_in_physics_mode():
	var local := KitCoroutineLauncher.new()
	add_child(local)
	var began := Engine.get_physics_frames()
	var co: KitCoroutine = lighthouse.turn(local, 5)
	check_eq([local.count(), Coroutines.count()], [1, 0])
	await co.wait()
	check_eq([Engine.get_physics_frames() - began, Engine.is_in_physics_frame()], [5, true])
	check_near(lighthouse.rotation, 0.5, 0.001)


func test_child_waits_for_a_condition_and_a_signal():
	lighthouse.hide()
	var co: KitCoroutine = lighthouse.keep_watch(1.0)
	lighthouse.emit_signal("ship_sighted", "too early")
	lighthouse.show()
	await frames(1)
	lighthouse.emit_signal("ship_sighted", "Aurora")
	check_eq(co.result, "Aurora")
	check_eq(await lighthouse.keep_watch(0.05).wait(), "nobody")


func test_all_and_any_join_children():
	check_eq(await lighthouse.send_boats([0.2, 0.1], true).wait(), [0.2, 0.1])
	check_eq(await lighthouse.send_boats([0.2, 0.1], false).wait(), 0.1)
	check_eq(Coroutines.count(), 0)


func test_background_work_resumes_on_the_main_thread():
	# Moving a node in the tree from another thread would be an error.
	check_eq(await lighthouse.follow_tide(10).wait(), 100)
	check_eq(lighthouse.position.y, 100.0)


func test_background_result_waits_for_the_end_of_a_pause():
	var co: KitCoroutine = lighthouse.follow_tide(10)
	await frames(1)
	co.pause()
	OS.delay_msec(100)
	await frames(3)
	check(co.is_running())
	co.resume()
	check_eq(await co.wait(), 100)


func test_background_work_can_be_cancelled_or_stopped():
	var cancelled: KitCoroutine = lighthouse.follow_tide(600_000)
	lighthouse.follow_tide(600_000).stop()
	lighthouse.follow_tide(600_000)
	await frames(2)
	cancelled.cancel()
	check_eq([cancelled.result, Coroutines.count()], [-1, 1])


func test_other_future_races_a_wait():
	check_eq(await lighthouse.ask_tide(5, INF).wait(), 200)
	check_eq(await frames_until_end(lighthouse.ask_tide(600_000, 0.1)), 6)


func test_panic_ends_only_its_own_coroutine():
	var bystander: KitCoroutine = lighthouse.flash(0.0)
	check_eq(await lighthouse.follow_tide(0).wait(), -1)
	check_error("divide by zero")
	check_eq(await lighthouse.ask_tide(0, INF).wait(), null)
	check_errors(["divide by zero", "should have a period"])
	check(bystander.is_running())


## The check is the harness's own: no error and no leak when this Godot exits.
func test_futures_can_be_left_running_at_exit():
	lighthouse.reparent(get_tree().root)
	lighthouse.follow_tide(600_000)
	lighthouse.keep_watch(INF)
	await frames(2)
	check_eq(Coroutines.count(), 3)

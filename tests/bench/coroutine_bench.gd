extends Benchmark

const SLEEPERS := 100_000
const WAKERS := 10_000
const STOPPED := 10_000

var _wakes := 0
var _running := true


class Sleeper:
	extends Node

	func sleep(co: KitCoroutine):
		await co.seconds(1e6)


## Whole frames with 100,000 functions asleep, each on a node of its own: first in `co.seconds`,
## then each awaiting a SceneTreeTimer. The cost of an empty frame is part of both figures.
func bench_sleeping():
	report_figure("an empty frame", await frame_ms(2000))
	var nest := _add_sleepers()
	for sleeper in nest.get_children():
		Coroutines.start(sleeper, sleeper.sleep)
	await frames(2)
	var ours := await frame_ms(2000)
	check(Coroutines.count() == SLEEPERS)
	nest.free()

	var timers := []
	for i in SLEEPERS:
		timers.append(get_tree().create_timer(1e6))
		_await_timer(timers[i])
	var baseline := await frame_ms(200)
	for timer in timers:
		timer.time_left = 0.0
	await frames(2)
	check(_wakes == SLEEPERS)
	report_faster("a frame with 100,000 sleeping coroutines", ours, baseline, 50.0)


## Whole frames in which 10,000 functions each wake, count, and wait again: in `co.next_frame`, and
## in a plain `await get_tree().process_frame`. The best of seven alternating rounds each.
func bench_waking():
	var best := await best_of(7, wake_in_launcher.bind(1), _measure_wakers.bind(_wake_plainly))
	report_cost("a frame with 10,000 waking coroutines", best[0], best[1], 1.0)


## The engine's memory that stays in use for each of 10,000 coroutines that were stopped in a
## function without locals, until their owner is freed. Debug engines only, which count it.
func bench_memory_of_a_stopped_coroutine():
	var sleeper := Sleeper.new()
	add_child(sleeper)
	for method in ["cancel", "stop"]:
		await frames(2)
		var before := OS.get_static_memory_usage()
		for i in STOPPED:
			Coroutines.start(sleeper, sleeper.sleep).call(method)
			if i % 100 == 0:
				await frames(1)
		await frames(2)
		var held := float(OS.get_static_memory_usage() - before) / STOPPED
		report_figure("held by a coroutine after %s()" % method, held, "bytes")


## Starting a million sleepers against 100,000, since a frame does not depend on their number; and a
## frame with 100,000 that wake against 10,000.
func bench_tenfold():
	report_tenfold("the sleeping coroutines, to start", start_sleepers)
	report_tenfold("the waking coroutines", wake_in_launcher)


func start_sleepers(scale: int) -> float:
	var sleepers := _add_sleepers(SLEEPERS * scale).get_children()
	start_counting_memory()
	var start := func():
		for sleeper in sleepers:
			Coroutines.start(sleeper, sleeper.sleep)
	return median_ms(start, 1)


func wake_in_launcher(scale: int) -> float:
	return await _measure_wakers(Coroutines.start.bind(self, _wake_in_launcher), WAKERS * scale)


func _add_sleepers(count := SLEEPERS) -> Node:
	var nest := Node.new()
	add_child(nest)
	for i in count:
		nest.add_child(Sleeper.new())
	return nest


func _measure_wakers(start: Callable, count := WAKERS) -> float:
	_running = true
	for i in count:
		start.call()
	await frames(2)
	_wakes = 0
	var time := await frame_ms(20)
	check(_wakes == count * 21)
	_running = false
	await frames(2)
	return time


func _await_timer(timer: SceneTreeTimer):
	await timer.timeout
	_wakes += 1


func _wake_in_launcher(co: KitCoroutine):
	while _running:
		await co.next_frame()
		_wakes += 1


func _wake_plainly():
	while _running:
		await get_tree().process_frame
		_wakes += 1

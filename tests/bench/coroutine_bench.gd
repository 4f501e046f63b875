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

	func await_end(co: KitCoroutine):
		await co.wait()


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


## The resident memory that stays in use for each of 100,000 coroutines that were stopped in a
## function without locals, until their owner is freed. Only Linux tells it.
func bench_memory_of_a_stopped_coroutine():
	var sleeper := Sleeper.new()
	add_child(sleeper)
	for method in ["cancel", "stop"]:
		await frames(2)
		var before := process_mib()
		for i in SLEEPERS:
			Coroutines.start(sleeper, sleeper.sleep).call(method)
			if i % 100 == 0:
				await frames(1)
		await frames(2)
		var held := (process_mib() - before) * 1048576.0 / SLEEPERS
		report_figure("held by a coroutine after %s()" % method, held, "bytes")


## Starting a million sleepers against 100,000, since a frame does not depend on their number; and a
## frame with 100,000 that wake against 10,000.
func bench_tenfold():
	report_tenfold("the sleeping coroutines, to start", start_sleepers)
	report_tenfold("the waking coroutines", wake_in_launcher)


## Stopping 100,000 enemies one by one against 10,000, when each has an owner and a tag of its own,
## with a look at the count after each.
func bench_tenfold_stops():
	for way in ["stop_tagged", "stop_all", "stop", "cancel", "free"]:
		report_tenfold("the coroutines, to end by %s" % way, stop_one_by_one, [way])


## How much the process grows over a million coroutines, after 100,000 to warm up. Each has an owner
## and a tag of its own, is awaited, and ends in one of five ways.
func bench_memory_over_a_million_coroutines():
	await _churn(100_000)
	var before := process_mib()
	await _churn(1_000_000)
	report_figure("growth over a million coroutines", process_mib() - before, "MiB")
	check(Coroutines.count() == 0 and Coroutines._count_held(null) == 0)


func stop_one_by_one(scale: int, way: String) -> float:
	var stops: Array[Callable] = []
	for sleeper in _add_sleepers(STOPPED * scale).get_children():
		var co := Coroutines.start(sleeper, sleeper.sleep)
		co.tag = str(stops.size())
		stops.append(_way_to_stop(way, sleeper, co))
	stops.reverse()
	var stop := func():
		for i in stops.size():
			stops[i].call()
			check(Coroutines.count() == stops.size() - i - 1)
	return median_ms(stop, 1)


func start_sleepers(scale: int) -> float:
	var sleepers := _add_sleepers(SLEEPERS * scale).get_children()
	start_counting_memory()
	var start := func():
		for sleeper in sleepers:
			Coroutines.start(sleeper, sleeper.sleep)
	return median_ms(start, 1)


func wake_in_launcher(scale: int) -> float:
	return await _measure_wakers(Coroutines.start.bind(self, _wake_in_launcher), WAKERS * scale)


func _way_to_stop(way: String, sleeper: Node, co: KitCoroutine) -> Callable:
	match way:
		"stop_tagged":
			return Coroutines.stop_tagged.bind(co.tag)
		"stop_all":
			return Coroutines.stop_all.bind(sleeper)
		"free":
			return func(): sleeper.free()
	return func(): co.call(way)


func _churn(count: int):
	var ways := ["stop_tagged", "stop_all", "stop", "cancel", "free"]
	for batch in range(0, count, 100):
		var nest := _add_sleepers(100)
		var stops: Array[Callable] = []
		for sleeper in nest.get_children():
			var co := Coroutines.start(sleeper, sleeper.sleep)
			co.tag = str(co.get_instance_id())
			sleeper.await_end(co)
			stops.append(_way_to_stop(ways[stops.size() % ways.size()], sleeper, co))
		await frames(1)
		for stop in stops:
			stop.call()
		nest.queue_free()
	await frames(3)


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

extends "coroutine_case.gd"
## Where in a frame a wait begins makes no difference to the frame in which it ends.

const PLACES := ["input", "overlap", "physics", "physics signal", "process", "deferred", "timer"]

var _pending := {}


func _input(_event):
	_reach("input")


func _physics_process(_delta):
	_reach("physics")


func _process(_delta):
	_reach("process")


func test_frames_are_counted_from_the_frame_of_the_call():
	var waits := [
		[func(co): return co.next_frame(), 1],
		[func(co): return co.frames(0), 1],
		[func(co): return co.frames(3), 3],
		[func(co): return co.seconds(0.0), 1],
		[func(co): return co.real_seconds(0.0), 1],
		[func(co): return co.wait_signal(actor.poked, 0.0), 1],
		[func(co): return co.until(func(): return false, 0.0), 1],
	]
	var counters := {
		Coroutines.IDLE: Engine.get_process_frames, Coroutines.PHYSICS: Engine.get_physics_frames
	}
	for mode in counters:
		for wait in waits:
			await _check_from_everywhere(wait[0], mode, counters[mode], wait[1])


func test_physics_frame_is_the_tick_after_that_of_the_call():
	var wait := func(co): return co.physics_frame()
	await _check_from_everywhere(wait, Coroutines.IDLE, Engine.get_physics_frames, 1)


func test_next_frame_after_a_physics_frame_is_a_new_frame():
	var function := func(co):
		await co.physics_frame()
		var before := Engine.get_process_frames()
		await co.next_frame()
		return Engine.get_process_frames() - before
	check_eq(await Coroutines.start(actor, function).wait(), 1)


func test_timer_that_starts_in_a_physics_tick_waits_for_a_later_frame():
	await physics_frames(1)
	var before := Engine.get_process_frames()
	check_eq(await Coroutines.after(actor, 0.0, Engine.get_process_frames).wait(), before + 1)


func _check_from_everywhere(wait: Callable, mode: int, counter: Callable, expected: int):
	var waited := {}
	var measure := func(co, place):
		var before: int = counter.call()
		await wait.call(co)
		waited[place] = counter.call() - before
	for place in PLACES:
		_pending[place] = Coroutines.start.bind(actor, measure.bind(place), mode)
	var areas := [_add_area(), _add_area()]
	areas[0].area_entered.connect(_reach.bind("overlap").unbind(1))
	get_tree().physics_frame.connect(_reach.bind("physics signal"), CONNECT_ONE_SHOT)
	get_tree().create_timer(0.0).timeout.connect(_reach.bind("timer"))
	_reach.call_deferred("deferred")
	Input.parse_input_event(InputEventAction.new())
	await frames(expected + 4)
	for place in PLACES:
		check_eq(waited.get(place), expected, "frames from %s in mode %d" % [place, mode])
	for area in areas:
		area.free()


func _reach(place: String):
	var start = _pending.get(place)
	if _pending.erase(place):
		start.call()


func _add_area() -> Area2D:
	var area := Area2D.new()
	var shape := CollisionShape2D.new()
	shape.shape = CircleShape2D.new()
	area.add_child(shape)
	add_child(area)
	return area

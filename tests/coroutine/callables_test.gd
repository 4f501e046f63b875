extends "coroutine_case.gd"
## Engine methods as Callables. A release export does not count their arguments itself.

signal rung(tone)

var sprite: Node2D


func before_each():
	super()
	sprite = Node2D.new()
	add_child(sprite)


func test_method_that_lacks_arguments_is_reported_at_once_and_nothing_runs():
	var misfits := [
		sprite.rotate,
		sprite.set_meta.bind(&"name"),
		sprite.rotate.bind(0.5).unbind(1).bind(1).unbind(1),
		sprite.move_local_x,
		trace.append,
		trace.insert.bind(0),
		Callable.create({}, "merge"),
		PackedInt32Array().append,
		"text".begins_with,
	]
	for misfit: Callable in misfits:
		var is_refused_late := misfit.get_unbound_arguments_count() > 0
		var starts := {
			"Coroutines.every": Coroutines.every.bind(actor, 0.0, misfit),
			"Coroutines.after": Coroutines.after.bind(actor, 0.0, misfit),
			"KitCoroutine.until": start_wait.bind(func(co): return co.until(misfit)),
		}
		for call_name in starts:
			starts[call_name].call()
			await frames(1 if is_refused_late else 0)
			check_error("%s: %s cannot be called with no arguments" % [call_name, misfit])
			check_eq(Coroutines.count(), 0, str(misfit))
	check_eq([trace, sprite.transform], [[], Transform2D.IDENTITY])


func test_started_method_that_lacks_arguments_is_reported():
	var method := sprite.set_meta
	check(not Coroutines.start(actor, method).is_running())
	check_error("set_meta cannot be called with the coroutine")
	for begin in [func(co): return co.run(method), func(co): return co.any([method])]:
		await start_wait(begin).wait()
		check_error("set_meta cannot be called with the coroutine")
	check_eq(Coroutines.count(), 0)


func test_method_with_too_many_arguments_is_reported():
	Coroutines.every(actor, 0.0, sprite.rotate.bind(0.5, 1))
	check_error("rotate cannot be called with no arguments")
	await frames(2)
	check_eq([Coroutines.count(), sprite.rotation], [0, 0.0])


func test_defaults_bound_arguments_and_varargs_are_accepted():
	var timer := Timer.new()
	add_child(timer)
	var merged := {}
	rung.connect(trace.append)
	var fitting := [
		timer.start,
		sprite.move_local_x.bind(2.0),
		sprite.rotate.unbind(1).bind(0.5, "dropped"),
		Callable.create(merged, "merge").bind({"key": 1}),
		trace.append.bind("appended"),
		rung.emit.bind("emitted"),
		emit_signal.bind(&"rung", "named"),
		func(label = "defaulted"): trace.append(label),
	]
	for callable in fitting:
		await Coroutines.after(actor, 0.0, callable).wait()
	check_eq([timer.is_stopped(), sprite.position.x, sprite.rotation], [false, 2.0, 0.5])
	check_eq([merged, trace], [{"key": 1}, ["appended", "emitted", "named", "defaulted"]])

extends Node
## Quits with coroutines that are waiting, stopped, and left by a freed owner.

const Case := preload("coroutine_case.gd")

var _scenario: String = OS.get_cmdline_user_args()[0]


static func _static_sleep(co: KitCoroutine):
	var local := RefCounted.new()
	await co.seconds(100.0)
	return local


func _ready():
	var actors := [Case.Actor.new(), Case.Actor.new(), Case.Actor.new()]
	for actor in actors:
		add_child(actor)
		for function in _functions(actor):
			Coroutines.start(actor, function)
	for i in 3:
		await get_tree().process_frame
	Coroutines.stop_all(actors[0])
	actors[1].free()
	_await_task(Coroutines.after(self, 100.0, get_name))
	print("quitting")
	get_tree().quit()


func _exit_tree():
	if _scenario == "late":
		Coroutines.start(self, _sleep)
		Coroutines.every(self, 1.0, func(): pass)
		_await_task(Saves.save_async("slot", 1))


func _functions(actor: Case.Actor) -> Array:
	match _scenario:
		"methods":
			var children := func(co): return co.all([actor.tick, actor.nested.bind(9)])
			return [actor.tick, actor.nested.bind(9), actor.wait_for.bind(children), _sleep]
		"foreign":
			return [actor.listen.bind(actor.poked), actor.listen.bind(get_tree().process_frame)]
		"lambdas":
			return [
				_static_sleep,
				func(co): await co.seconds(100.0),
				func(co): await _sleep(co),
				func(co): await co.until(func(): return _scenario.is_empty()),
			]
	return []


func _sleep(co: KitCoroutine):
	await _static_sleep(co)


func _await_task(task: RefCounted):
	await task.wait()

extends TestCase
## The rule that every kind of task follows.


## Each starts a task that has next to nothing to do.
func starters() -> Dictionary:
	var pool := KitPool.new()
	pool.scene = PackedScene.new()
	pool.scene.pack(self)
	pool.initial_size = 0
	add_child(pool)
	var stopped_voice := func():
		var voice := Sounds.play(AudioStreamPolyphonic.new())
		voice.stop()
		return voice
	return {
		"coroutine": Coroutines.start.bind(self, func(_co): return 7),
		"prewarm": pool.prewarm.bind(0),
		"save": Saves.save_async.bind("slot", 7),
		"load": Scenes.load.bind("res://missing.tscn"),
		"voice": stopped_voice,
	}


func test_finished_fires_once_later_on_the_main_thread_while_paused_and_unreferenced():
	get_tree().paused = true
	var all := starters()
	for kind in all:
		var heard := []
		all[kind].call().finished.connect(func(_outcome): heard.append(Thread.is_main_thread()))
		while heard.is_empty():
			await frames(1)
		await frames(3)
		check_eq(heard, [true], kind)


func test_wait_gives_the_same_outcome_before_and_after_the_end():
	var all := starters()
	for kind in all:
		var task = all[kind].call()
		var heard := []
		task.finished.connect(heard.append)
		var first = await task.wait()
		await frames(2)
		check_eq([first], heard, kind)
		check_eq([await task.wait()], heard, kind)


func after_each():
	# The mixer's thread lets go of stopped sounds, and the exit must not come before that.
	OS.delay_msec(300)

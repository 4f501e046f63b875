extends Benchmark

const FRAMES := 200_000
const WARM_UP := 20_000
const FRAMES_PER_LEVEL := 500
const Level := preload("soak_level.gd")
const LEVEL_PATH := "user://soak_level.tscn"
const LOADING_SCREEN := "res://addons/ferrokit/loading/loading_screen.tscn"


## Plays 200,000 frames, 55 minutes at 60 a second, of soak_level.gd. Every 500 frames the scene
## changes, every other time through a loading screen. Memory and objects are sampled between two
## levels. The figures are the highest sample of the last 20,000 frames over the highest of the
## first 20,000. Only the resident memory, where /proc tells it, includes Rust's.
func bench_200000_frames_of_churn():
	var root := Level.new()
	var scene := PackedScene.new()
	scene.pack(root)
	root.free()
	ResourceSaver.save(scene, LEVEL_PATH)

	# Sounds end in real time, so with more voices the count of players would follow the machine.
	Sounds.max_voices_per_stream = 1
	var early := {}
	var late := {}
	for level in FRAMES / FRAMES_PER_LEVEL:
		var change := (
			Scenes.change_through(LOADING_SCREEN, LEVEL_PATH)
			if level % 2
			else Scenes.change_to(LEVEL_PATH)
		)
		await change.wait()
		if not check(change.status == KitLoadTask.LOADED, change.message):
			return
		await frames(FRAMES_PER_LEVEL)
		check(get_tree().current_scene.has_done_everything(), "level %d stood still" % level)
		get_tree().current_scene.set_physics_process(false)
		# Loads of a slot wait for its saves.
		await Saves.load_async(Level.SLOT).wait()
		var played: int = (level + 1) * FRAMES_PER_LEVEL
		if played <= WARM_UP or played > FRAMES - WARM_UP:
			get_tree().unload_current_scene()
			await frames(30)
			_raise_to_now(early if played <= WARM_UP else late)
		print("@@progress ", level)
	Pools.unregister_all()
	await frames(2)
	check(Coroutines.count() == 0 and Node.get_orphan_node_ids().is_empty())

	for measure in early:
		if early[measure] > 0:
			var unit: String = "MiB" if "memory" in measure else measure
			var work: String = "%s after %d frames, against after warm-up" % [measure, FRAMES]
			report_cost(work, late[measure], early[measure], 1.02, unit)


func _raise_to_now(peaks: Dictionary):
	var now := {
		"resident memory": process_mib(),
		# Unlike the above, it does not fall when the system drops pages of the program's files.
		"resident heap memory": process_mib("RssAnon"),
		"engine memory": OS.get_static_memory_usage() / 1048576.0,
		"objects": Performance.get_monitor(Performance.OBJECT_COUNT),
		"nodes": Performance.get_monitor(Performance.OBJECT_NODE_COUNT),
	}
	for measure in now:
		peaks[measure] = maxf(peaks.get(measure, 0.0), now[measure])

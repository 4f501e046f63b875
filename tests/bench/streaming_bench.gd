extends Benchmark

const CHUNKS := 100
const CHUNK_SIZE := 1024.0
const FRAMES_PER_CHUNK := 60
const FRAME_USEC := 4000


## 20,000 sprites under one KitGradual with the default budget. The baseline is the frame that
## instantiates the loaded scene and adds it. Ours is the longest frame of Scenes.add, from the call
## to the end, with the file out of the cache. Each is the best of five.
func bench_gradual_add():
	var path := "user://gradual.scn"
	_write_chunk(path, 20_000, 0)
	var best := await best_of(5, _longest_frame_of_add.bind(path), _frame_of_plain_add.bind(path))
	report_cost(
		"longest frame of adding 20,000 nodes, against adding them at once", best[0], best[1], 0.1
	)


## A row of 100 chunks, each a file of its own with 2,000 nodes under a KitGradual, of which 50 have
## a KitPersist. The target crosses one in 60 frames, and changes a node in each. The baseline is
## the same walk with the first three chunks loaded and nothing streamed.
func bench_walk():
	for x in CHUNKS:
		_write_chunk("user://chunk_%d_0.scn" % x, 2000, 50)
	var target := Node2D.new()
	var streamer := KitStreamer.new()
	streamer.scene_pattern = "user://chunk_{x}_{y}.scn"
	streamer.target = target
	streamer.chunk_loaded.connect(func(_cell, chunk): chunk.get_node("Props/Kept0").rotation = 1.0)
	target.position = Vector2(1.5, 0.5) * CHUNK_SIZE
	add_child(target)
	add_child(streamer)
	await streamer.wait()

	streamer.target = null
	var still := await _walk(target, streamer, 10)
	target.position.x = 1.5 * CHUNK_SIZE
	streamer.target = target
	var walked := await _walk(target, streamer, CHUNKS)
	var work := "99th percentile of frames across 100 chunks of 2,000 nodes, against no loading"
	report_growth(work, walked.percentile, still.percentile, streamer.budget_msec, "ms")
	report_figure("its longest frame", walked.longest)
	var loaded: int = streamer.to_data().chunks.size()
	report_growth("frames with no ground", walked.groundless, still.groundless, 1, "frames")
	report_growth("chunks that the target outran", CHUNKS - loaded, 0, 1, "chunks")
	streamer.free()


## How much the process grows between the 200th and the 1,200th crossing, on a walk back and forth
## among ten chunks of 200 nodes, with a node and an entity that follow the target.
func bench_memory_over_a_thousand_crossings():
	for x in 10:
		_write_chunk("user://small_%d_0.scn" % x, 200, 20)
	var target := Node2D.new()
	var world := KitWorld2D.new()
	var streamer := KitStreamer.new()
	streamer.scene_pattern = "user://small_{x}_{y}.scn"
	streamer.target = target
	streamer.budget_msec = 100.0
	for node in [target, world, streamer]:
		add_child(node)
	await streamer.wait()
	var follower: Node2D = streamer.get_chunk(Vector2i.ZERO).get_node("Props/Kept0")
	var pet := world.spawn([KitSprite2D.new()])
	var before := 0.0
	for crossing in 1200:
		target.position = Vector2(pingpong(crossing, 9) + 0.5, 0.5) * CHUNK_SIZE
		follower.global_position = target.position
		pet.transform.position = target.position
		await streamer.wait()
		if crossing == 200:
			before = process_mib()
	report_growth("memory after a thousand crossings", process_mib(), before, 2.0, "MiB")
	# This runs in the streamer's own signal.
	streamer.queue_free()


## The time to put a cell to sleep and to wake it, with 500 changed nodes and as many entities, and
## with ten times that.
func bench_tenfold():
	report_tenfold("the changes in a chunk", cross_a_crowded_chunk)


func cross_a_crowded_chunk(scale: int) -> float:
	_write_chunk("user://crowd_0_0.scn", 1000 * scale, 500 * scale)
	var target := Node2D.new()
	var world := KitWorld2D.new()
	var streamer := KitStreamer.new()
	streamer.scene_pattern = "user://crowd_{x}_{y}.scn"
	streamer.target = target
	streamer.budget_msec = INF
	for node in [target, world, streamer]:
		add_child(node)
	await streamer.wait()
	for node in streamer.get_chunk(Vector2i.ZERO).get_node("Props").get_children():
		node.rotation = 1.0
		world.spawn([KitSprite2D.new()], node.position)
	var start := Time.get_ticks_usec()
	for x in [10, 0]:
		target.position.x = x * CHUNK_SIZE
		await streamer.wait()
	check(world.entity_count() == 500 * scale)
	return (Time.get_ticks_usec() - start) / 1000.0


func _walk(target: Node2D, streamer: KitStreamer, chunks: int) -> Dictionary:
	var times := []
	var groundless := 0
	for frame in chunks * FRAMES_PER_CHUNK:
		target.position.x += CHUNK_SIZE / FRAMES_PER_CHUNK
		times.append(await _paced_frame())
		groundless += int(not streamer.is_cell_loaded(streamer.get_cell(target.position)))
	times.sort()
	return {
		percentile = times[int(times.size() * 0.99)], longest = times[-1], groundless = groundless
	}


## The time of one whole frame. A sleep after it leaves the loading threads their share.
func _paced_frame() -> float:
	var start := Time.get_ticks_usec()
	await frames(1)
	var usec := Time.get_ticks_usec() - start
	OS.delay_usec(maxi(0, FRAME_USEC - usec))
	return usec / 1000.0


func _longest_frame_of_add(path: String) -> float:
	check(not ResourceLoader.has_cached(path), "the scene is still in the cache")
	var task := Scenes.add(path, self)
	var longest := 0.0
	while not task.is_finished():
		longest = maxf(longest, await _paced_frame())
	check(task.result.get_child(0).get_child_count() == 20_000)
	task.result.free()
	await frames(2)
	return longest


func _frame_of_plain_add(path: String) -> float:
	var scene: PackedScene = load(path)
	await frames(1)
	var start := Time.get_ticks_usec()
	var root := scene.instantiate()
	add_child(root)
	await frames(1)
	var usec := Time.get_ticks_usec() - start
	root.free()
	# Its caller goes on before this function's variables are freed.
	scene = null
	await frames(2)
	return usec / 1000.0


## `count` nodes under a gradual. Of those, `kept` are sprites with a KitPersist, which counts too.
func _write_chunk(path: String, count: int, kept: int):
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var root := Node2D.new()
	var props := KitGradual.new()
	props.name = "Props"
	root.add_child(props)
	props.owner = root
	for i in count - kept:
		var sprite := Sprite2D.new()
		sprite.name = ("Kept%d" if i < kept else "Prop%d") % i
		sprite.position = Vector2(random.randf(), random.randf()) * (CHUNK_SIZE - 1.0)
		props.add_child(sprite)
		sprite.owner = root
		if i < kept:
			var marker := KitPersist.new()
			marker.properties = ["position", "rotation"]
			sprite.add_child(marker, true)
			marker.owner = root
	var scene := PackedScene.new()
	scene.pack(root)
	root.free()
	ResourceSaver.save(scene, path)

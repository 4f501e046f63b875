extends "sound_case.gd"
## Sounds that follow something, priorities, and playbacks.


func test_sound_is_where_a_player_under_the_node_would_be():
	var holder := Node2D.new()
	holder.transform = Transform2D(0.5, Vector2(30, 40))
	add_child(holder)
	for node in [Node2D.new(), Control.new(), Node3D.new()]:
		holder.add_child(node)
		var own: Node = AudioStreamPlayer3D.new() if node is Node3D else AudioStreamPlayer2D.new()
		node.add_child(own)
		var stream := tone()
		var voice := sounds.play_on(stream, node)
		for step in 3:
			check_eq(
				[voice.position, players(stream)[0].global_position],
				[own.global_position, own.global_position]
			)
			node.position.x += 25
			await frames(1)


func test_sound_follows_an_entity_until_its_position_is_set():
	var world := KitWorld2D.new()
	world.position = Vector2(100, 0)
	add_child(world)
	var entity := world.spawn([], Vector2(1, 2))
	var voice := sounds.play_on(tone(), entity)
	entity.transform.position = Vector2(5, 6)
	await frames(1)
	check_eq(voice.position, Vector2(105, 6))
	voice.position = Vector2.ZERO
	entity.despawn()
	await frames(20)
	check_eq([voice.position, voice.is_playing()], [Vector2.ZERO, true])


func test_without_its_node_a_sound_plays_on_and_a_loop_fades():
	var scene := PackedScene.new()
	var original := Node2D.new()
	scene.pack(original)
	original.free()
	for end in [Pools.release, func(node): node.free()]:
		var node: Node2D = Pools.register(scene, self, 0).acquire()
		node.position = Vector2(7, 8)
		var voices := [sounds.play_on(tone(30.0), node), sounds.play_on(tone(), node)]
		end.call(node)
		await frames(10)
		check_eq([voices[0].is_playing(), voices[0].position], [true, Vector2(7, 8)])
		check(not voices[1].is_playing())


func test_what_has_no_place_is_refused():
	var outside := Node2D.new()
	for target in [null, self, Vector2.ONE, outside]:
		check_eq(sounds.play_on(tone(), target), null)
	outside.free()
	check_errors(
		["cannot follow null", "cannot follow a Node", "cannot follow a value", "not in the tree"]
	)


func test_lowest_priority_is_cut_off_first():
	var dice := RandomNumberGenerator.new()
	dice.seed = 1
	sounds.max_voices = 4
	var voices := []
	var model := []
	for i in 200:
		var priority := dice.randi_range(-2, 2)
		var voice := sounds.play(tone(), 0.0, 1.0, priority)
		voices.append(voice)
		model.append(voice)
		if model.size() > 4:
			model.erase(
				model.reduce(func(low, it): return it if it.priority < low.priority else low)
			)
		check_eq(voices.filter(func(it): return it.is_playing()), model)
		model[dice.randi() % model.size()].priority = dice.randi_range(-2, 2)


func test_playback_switches_the_clips_of_interactive_music():
	var music := AudioStreamInteractive.new()
	music.clip_count = 2
	for clip in 2:
		music.set_clip_stream(clip, tone())
	var voice := sounds.play_music(music, 0.0)
	var playback: AudioStreamPlaybackInteractive = voice.get_stream_playback()
	playback.switch_to_clip(1)
	check(await eventually(func(): return playback.get_current_clip_index() == 1))
	voice.stop()
	check_eq(voice.get_stream_playback(), null)

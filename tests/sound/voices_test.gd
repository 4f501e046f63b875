extends "sound_case.gd"
## Sounds, their limits and their buses.


func after_each():
	AudioServer.bus_count = 1


func test_sound_plays_to_its_end_and_its_player_is_reused():
	var stream := tone(0.02)
	var outcomes := []
	for position in [null, Vector2(1, 2), Vector3(1, 2, 3), null]:
		var voice := sounds.play(stream) if position == null else sounds.play_at(stream, position)
		voice.finished.connect(outcomes.append)
		check(await eventually(func(): return not voice.is_playing()))
		check_eq(await voice.wait(), true)
	check_eq(outcomes, [true, true, true, true])
	check_eq([sounds.get_child_count(), sounds.voice_count(), players(stream)], [3, 0, []])


func test_sound_reaches_its_bus_at_its_volume():
	AudioServer.add_bus()
	AudioServer.set_bus_name(1, "Effects")
	var capture := AudioEffectCapture.new()
	AudioServer.add_bus_effect(1, capture)
	var stream := tone()
	sounds.register(stream, "Effects")
	sounds.play(stream, linear_to_db(0.5))
	var is_heard := func():
		var mixed := capture.get_buffer(capture.get_frames_available())
		return mixed and absf(mixed[-1].x - 0.25) < 0.01
	check(await eventually(is_heard))
	sounds.unregister(stream)
	sounds.stop(stream)
	sounds.play(stream)
	check_eq(players(stream)[0].bus, &"Master")


func test_volume_of_a_3d_sound_is_heard_at_any_distance():
	AudioServer.add_bus()
	AudioServer.set_bus_name(1, "Effects")
	var capture := AudioEffectCapture.new()
	AudioServer.add_bus_effect(1, capture)
	sounds.default_bus = "Effects"
	add_child(Camera3D.new())
	var settles_at := func(wanted: float):
		var mixed := capture.get_buffer(capture.get_frames_available())
		return mixed and absf(mixed[-1].x - wanted) <= wanted * 0.03 + 0.0001
	# Half the full level, shared by two speakers, and at most 3 dB louder for being near.
	var levels := {0.1: 0.5, 1.0: 0.5, 20.0: 0.177}
	for metres: float in levels:
		var voice := sounds.play_at(tone(), Vector3(0, 0, -metres))
		for factor: float in [1.0, 0.25, 1.5, 0.0]:
			voice.fade_to(linear_to_db(factor), 0.05)
			var is_heard := settles_at.bind(levels[metres] * factor)
			check(await eventually(is_heard), "%s of the level at %s m" % [factor, metres])
		voice.stop()


func test_play_at_places_a_2d_or_3d_player():
	var stream := tone()
	sounds.max_distance_2d = 300.0
	sounds.unit_size_3d = 4.0
	var flat := sounds.play_at(stream, Vector2(5, 6), -6.0, 2.0)
	sounds.play_at(stream, Vector3i(1, 2, 3))
	var nodes := players(stream)
	check_eq([nodes[0].global_position, nodes[0].max_distance], [Vector2(5, 6), 300.0])
	check_eq([nodes[1].global_position, nodes[1].unit_size], [Vector3(1, 2, 3), 4.0])
	check_near(nodes[0].volume_db, -6.0, 0.001)
	flat.position += Vector2.ONE
	flat.pitch_scale *= 2.0
	check_eq([nodes[0].global_position, nodes[0].pitch_scale], [Vector2(6, 7), 4.0])


func test_500_plays_in_a_frame_keep_the_limit_and_old_voices_are_harmless():
	var stream := tone()
	var voices := range(500).map(func(_i): return sounds.play(stream))
	for old in voices.slice(0, 492):
		old.stop()
		old.fade_out(0.0)
		old.volume_db = -40.0
	await frames(2)
	check_eq(voices.filter(func(voice): return voice.is_playing()), voices.slice(492))
	check_eq([sounds.voice_count(), sounds.get_child_count()], [8, 8])
	check(players(stream).all(func(player): return player.playing and player.volume_db == 0.0))


func test_random_plays_and_stops_agree_with_a_model():
	var random := RandomNumberGenerator.new()
	random.seed = 5
	var streams := [tone(), tone(), tone()]
	sounds.max_voices = 6
	sounds.max_voices_per_stream = 3
	sounds.register(streams[0], "Master", 1)
	var expected := []
	var finished := []
	var started := 0
	for step in 500:
		var stream: AudioStream = streams[random.randi() % 3]
		var same := expected.filter(func(voice): return voice.stream == stream)
		match random.randi() % 8:
			0:
				sounds.stop(stream)
				expected = expected.filter(func(voice): return voice not in same)
			1:
				await frames(1)
			var action:
				if same.size() == (1 if stream == streams[0] else 3):
					expected.erase(same[0])
				expected = expected.slice(-5)
				expected.append(
					sounds.play(stream) if action % 2 else sounds.play_at(stream, Vector2.ONE)
				)
				expected[-1].finished.connect(finished.append)
				started += 1
		check(expected.all(func(voice): return voice.is_playing()))
		check_eq(
			[sounds.voice_count(), sounds.get_child_count() - players(null).size()],
			[expected.size(), expected.size()]
		)
	sounds.stop_all()
	await frames(2)
	check_eq(finished.count(false), started)


func test_finished_comes_later_once_and_may_play_again():
	var stream := tone()
	var next := []
	sounds.play(stream).finished.connect(func(_completed): next.append(sounds.play(stream)))
	get_tree().paused = true
	sounds.stop(stream)
	check_eq([next, sounds.is_playing(stream)], [[], false])
	await frames(3)
	check_eq([next.size(), sounds.is_playing(stream)], [1, true])


func test_fades_change_the_volume_and_fade_out_ends_the_sound():
	var stream := tone()
	var voice := sounds.play(stream, -INF)
	voice.fade_to(0.0, 0.5)
	await frames(15)
	check_near(level(stream), 0.5, 0.01)
	await frames(20)
	check_eq([level(stream), voice.volume_db], [1.0, 0.0])
	for i in 29:
		voice.fade_out(0.5)
		await frames(1)
	check(voice.is_playing() and level(stream) < 0.1)
	check_eq(await voice.wait(), false)


func test_pause_holds_earlier_sounds_but_not_new_ones():
	var streams := [tone(), tone()]
	var earlier := sounds.play(streams[0])
	earlier.fade_out(0.1)
	get_tree().paused = true
	sounds.play(streams[1])
	await frames(20)
	check(earlier.is_playing() and players(streams[0])[0].stream_paused)
	check(players(streams[1])[0].playing and not players(streams[1])[0].stream_paused)
	get_tree().paused = false
	await frames(8)
	check(not earlier.is_playing())


func test_freeing_a_local_instance_or_a_player_ends_the_voices():
	var first := sounds.play(tone())
	sounds.get_child(0).free()
	first.volume_db = -3.0
	check_eq(await first.wait(), false)
	var second := sounds.play(tone())
	sounds.free()
	check_eq(await second.wait(), false)


func test_bus_volume_and_mute_go_by_name():
	AudioServer.add_bus()
	AudioServer.set_bus_name(1, "Effects")
	Sounds.set_bus_volume_linear("Effects", 0.5)
	check_near(AudioServer.get_bus_volume_db(1), -6.02, 0.01)
	Sounds.set_bus_volume_db("Effects", -20.0)
	Sounds.set_bus_mute("Effects", true)
	check_near(Sounds.get_bus_volume_linear("Effects"), 0.1, 0.001)
	check_eq([Sounds.get_bus_volume_db("Effects"), Sounds.is_bus_mute("Effects")], [-20.0, true])
	Sounds.set_bus_volume_linear("Effects", 0.0)
	check_eq([Sounds.get_bus_volume_linear("Effects"), AudioServer.is_bus_mute(0)], [0.0, false])


func test_position_that_contains_itself_is_one_error():
	var rooms := []
	rooms.append_array([rooms, rooms])
	check_eq(sounds.play_at(tone(), rooms), null)
	check_error("of type Array")
	rooms.clear()


func test_bad_arguments_are_one_error_each_and_change_nothing():
	var stream := tone()
	var voice := sounds.play(stream)
	check_eq(sounds.play(null), null)
	check_eq(sounds.play(stream, NAN), null)
	check_eq(sounds.play(stream, 0.0, 0.0), null)
	check_eq(sounds.play_at(stream, Vector2(INF, 0)), null)
	check_eq(sounds.play_at(stream, self), null)
	check_eq(sounds.play_music(stream, -1.0), null)
	check_errors(["null", "NaN dB", "pitch", "position", "position", "-1 seconds"])
	sounds.register(stream, "Nowhere")
	sounds.register(stream, "Master", -1)
	sounds.set_bus_volume_linear("Master", -1.0)
	sounds.max_voices = 0
	sounds.unit_size_3d = NAN
	voice.position = Vector2.ONE
	check_errors(["no bus", "limit", "volume", "limit", "distance", "play_at"])
	check_eq([sounds.voice_count(), sounds.max_voices, level(stream)], [1, 32, 1.0])


func test_another_thread_and_an_instance_out_of_the_tree_are_refused():
	var stream := tone()
	var thread := Thread.new()
	thread.start(func(): return sounds.play(stream))
	check_eq(thread.wait_to_finish(), null)
	remove_child(sounds)
	check_eq(sounds.play(stream), null)
	check_errors(["another thread", "not in the tree"])
	sounds.free()


func test_quitting_during_sounds_leaks_nothing():
	check_clean_exit(run_godot(["res://sound/quit_while_playing.tscn"]))

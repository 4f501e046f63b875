extends "sound_case.gd"
## Which sound the voice limits cut off.

const FAR := Vector2(50_000, 0)


func test_loops_of_every_kind_outlast_a_busy_fight():
	var randomizer := AudioStreamRandomizer.new()
	randomizer.add_stream(0, tone())
	var synchronized := AudioStreamSynchronized.new()
	synchronized.stream_count = 1
	synchronized.set_sync_stream(0, randomizer)
	var playlist := AudioStreamPlaylist.new()
	playlist.stream_count = 1
	playlist.set_list_stream(0, tone(30.0))
	var streams := [tone(), randomizer, synchronized, playlist, AudioStreamPolyphonic.new()]
	var loops := streams.map(sounds.play)
	var shots := AudioStreamRandomizer.new()
	shots.add_stream(0, tone(30.0))
	sounds.max_voices = 8
	var first := sounds.play(shots)
	for i in 20:
		sounds.play(shots)
	check(loops.all(func(voice): return voice.is_playing()))
	check_eq([first.is_playing(), sounds.voice_count()], [false, 8])


func test_loop_that_fades_out_goes_before_a_later_effect():
	sounds.max_voices = 2
	var leaving := sounds.play(tone())
	leaving.fade_out(30.0)
	var shot := sounds.play(tone(30.0))
	sounds.play(tone(30.0))
	check_eq([leaving.is_playing(), shot.is_playing()], [false, true])


func test_new_sound_out_of_earshot_cuts_off_none_that_is_heard():
	sounds.max_voices = 1
	var heard := sounds.play(tone(30.0))
	var unheard := sounds.play_at(tone(30.0), FAR)
	check_eq([heard.is_playing(), unheard.is_playing()], [true, false])
	check_eq(await unheard.finished, false)


func test_earshot_follows_every_listener_of_the_world():
	var screen := SubViewport.new()
	screen.world_2d = get_viewport().world_2d
	screen.audio_listener_enable_2d = true
	add_child(screen)
	var listener := AudioListener2D.new()
	listener.position = FAR
	screen.add_child(listener)
	listener.make_current()
	sounds.max_voices = 3
	var voices := [Vector2.ZERO, FAR, -FAR, FAR].map(func(at): return sounds.play_at(tone(), at))
	check_eq(voices.map(func(voice): return voice.is_playing()), [true, true, false, true])


func test_random_sounds_are_cut_off_as_in_a_model():
	var camera := Camera3D.new()
	camera.position.x = 5000.0
	add_child(camera)
	var places := {
		Vector2.ZERO: true, FAR: false, Vector3(5020, 0, 0): true, Vector3.ZERO: false, null: true
	}
	var random := RandomNumberGenerator.new()
	random.seed = 9
	var streams := [tone(), tone(), tone(30.0), tone(30.0), tone(30.0)]
	sounds.max_voices = 7
	sounds.max_voices_per_stream = 3
	var expected := []
	for step in 600:
		var stream: AudioStreamWAV = streams[random.randi() % streams.size()]
		var place = places.keys()[random.randi() % places.size()]
		var voice := sounds.play(stream) if place == null else sounds.play_at(stream, place)
		var added := {"voice": voice, "worth": 2 * int(places[place]) + mini(stream.loop_mode, 1)}
		var same := expected.filter(func(it): return it.voice.stream == stream)
		var rivals := same if same.size() == 3 else expected if expected.size() == 7 else []
		expected = expected + [added]
		if rivals:
			var least: Dictionary = rivals.reduce(func(a, b): return b if b.worth < a.worth else a)
			expected.erase(least if places[place] or least.worth <= added.worth else added)
		if step % 3 == 0:
			expected.pop_at(random.randi() % expected.size()).voice.stop()
		check(expected.all(func(it): return it.voice.is_playing()), "step %d" % step)
		check_eq(sounds.voice_count(), expected.size())

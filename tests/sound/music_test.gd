extends "sound_case.gd"
## Music and its crossfades.

var calm := tone()
var battle := tone()


func test_crossfade_keeps_the_power_constant_and_ends_the_old_track():
	var old := sounds.play_music(calm, 0.0)
	check_eq(level(calm), 1.0)
	var new := sounds.play_music(battle, 1.0)
	check_eq([level(battle), sounds.get_music()], [0.0, new])
	for i in 5:
		await frames(10)
		check_near(level(calm) ** 2 + level(battle) ** 2, 1.0, 0.001)
		check(level(calm) > 0.0 and level(battle) > 0.0)
	await frames(11)
	check_eq([old.is_playing(), level(battle)], [false, 1.0])


func test_music_played_again_during_its_fade_out_fades_back_in():
	for leave in [sounds.stop_music, sounds.play_music.bind(battle)]:
		var voice := sounds.play_music(calm, 0.0)
		var playback: AudioStreamPlayback = players(calm)[0].get_stream_playback()
		leave.call()
		await frames(40)
		var lowest := level(calm)
		check_eq(sounds.play_music(calm, 0.5), voice)
		check(lowest < 0.6 and level(calm) == lowest)
		await frames(40)
		check_eq([level(calm), players(calm)[0].get_stream_playback()], [1.0, playback])
		check(not sounds.is_playing(battle))


func test_the_present_music_plays_on():
	var voice := sounds.play_music(calm, 0.5)
	for i in 31:
		check_eq(sounds.play_music(calm, 0.5), voice)
		await frames(1)
	check_eq(level(calm), 1.0)
	sounds.stop_music(0.0)
	check(not voice.is_playing() and sounds.get_music() == null)


func test_music_ignores_pause_time_scale_and_the_voice_limit():
	Engine.time_scale = 0.1
	sounds.max_voices = 1
	await frames(1)
	sounds.play_music(calm, 0.5)
	sounds.play(battle)
	sounds.play(battle)
	sounds.stop_all()
	get_tree().paused = true
	await frames(31)
	check(level(calm) == 1.0 and not players(calm)[0].stream_paused)


func test_fade_goes_on_while_time_stands_still():
	Engine.time_scale = 0.0
	sounds.play_music(calm, 0.02)
	check(await eventually(func(): return level(calm) == 1.0))


func test_rapid_changes_use_few_players():
	for i in 50:
		sounds.play_music(tone(), 5.0)
		await frames(1)
	check_eq(sounds.get_child_count(), 4)


func test_music_goes_to_the_music_bus_if_there_is_one():
	sounds.play_music(calm)
	check_eq(players(calm)[0].bus, &"Master")
	AudioServer.add_bus()
	AudioServer.set_bus_name(1, "Music")
	check_eq(players(calm)[0].bus, &"Music")
	AudioServer.set_bus_name(1, "Score")
	sounds.music_bus = &"Score"
	var other := tone()
	sounds.play_music(other)
	check_eq(players(other)[0].bus, &"Score")
	AudioServer.bus_count = 1

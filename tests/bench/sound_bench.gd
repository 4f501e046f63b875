extends Benchmark


## How much the process grows over a million sounds, after 100,000 to warm up. Each frame has a new
## stream, whose sounds are plain, 2D and 3D, and fill the voice limits. Frames are a millisecond
## apart, since only the audio thread can let go of a playback.
func bench_memory_over_a_million_sounds():
	add_child(Camera3D.new())
	await _churn(100_000)
	var before := process_mib()
	await _churn(1_000_000)
	report_figure("growth over a million sounds", process_mib() - before, "MiB")
	check(Sounds.voice_count() == 0 and Sounds.get_child_count() <= 3 * Sounds.max_voices)


func _churn(count: int):
	var samples := PackedByteArray()
	samples.resize(4410)
	for batch in range(0, count, 99):
		var stream := AudioStreamWAV.new()
		stream.data = samples
		for i in 33:
			Sounds.play(stream)
		for i in 33:
			Sounds.play_at(stream, Vector2(i * 100, 0))
		for i in 33:
			Sounds.play_at(stream, Vector3(i * 20, 0, 0))
		OS.delay_msec(1)
		await frames(1)
	Sounds.stop_all()
	OS.delay_msec(200)
	await frames(3)

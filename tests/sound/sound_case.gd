extends TestCase
## What the sound tests share. The mixer runs in real time, while the tests' frames do not.

var sounds: KitSounds


func before_each():
	sounds = KitSounds.new()
	add_child(sounds)


## A constant signal at half the full level, which loops unless it is given a length.
static func tone(seconds := 0.0) -> AudioStreamWAV:
	var samples := int(44100 * seconds) if seconds else 4410
	var data := PackedByteArray()
	data.resize(samples)
	data.fill(64)
	var stream := AudioStreamWAV.new()
	stream.data = data
	if not seconds:
		stream.loop_mode = AudioStreamWAV.LOOP_FORWARD
		stream.loop_end = samples - 1
	return stream


## The engine's players that have this stream.
func players(stream: AudioStream) -> Array:
	return sounds.get_children().filter(func(player): return player.stream == stream)


func level(stream: AudioStream) -> float:
	return players(stream)[0].volume_linear if players(stream) else 0.0


## Lets real time pass until the condition holds, for at most five seconds.
func eventually(condition: Callable) -> bool:
	for i in 1000:
		if condition.call():
			return true
		OS.delay_msec(5)
		await frames(1)
	return false

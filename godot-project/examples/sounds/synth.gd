extends RefCounted
## Makes this example's sounds. A game would preload its own files.

const RATE := 22050


## Plucks the notes one after another. They are semitones above the A at 220 Hz.
static func melody(notes: Array[int], note_seconds: float, loops := false) -> AudioStreamWAV:
	var length := int(RATE * note_seconds)
	var data := PackedByteArray()
	data.resize(2 * length * notes.size())
	for index in notes.size():
		var step := TAU * 220.0 * 2.0 ** (notes[index] / 12.0) / RATE
		for i in length:
			var loudness := minf(i / 100.0, 1.0) * (1.0 - float(i) / length) ** 2
			var wave := sin(step * i) + 0.3 * sin(2.0 * step * i)
			data.encode_s16(2 * (index * length + i), int(5000.0 * loudness * wave))
	var stream := AudioStreamWAV.new()
	stream.format = AudioStreamWAV.FORMAT_16_BITS
	stream.mix_rate = RATE
	stream.data = data
	if loops:
		stream.loop_mode = AudioStreamWAV.LOOP_FORWARD
		stream.loop_end = length * notes.size() - 1
	return stream

extends RefCounted
## A stretch of sound that tones are mixed into. What runs past its end wraps round, so it can loop.

enum Shape { SINE, TRIANGLE, SQUARE, SAW, NOISE }

const RATE := 22050

var _samples := PackedFloat32Array()
var _random := RandomNumberGenerator.new()


func _init(seconds: float) -> void:
	_samples.resize(roundi(seconds * RATE))
	_random.seed = 1


## The frequency of a note, in semitones above the A at 220 Hz.
static func note(semitones: int) -> float:
	return 220.0 * 2.0 ** (semitones / 12.0)


## Adds a tone that dies away while it glides to `glide` times its pitch. For noise, the pitch is
## the cut-off of its filter.
func add(
	shape: Shape, start: float, seconds: float, hertz: float, gain: float, glide := 1.0
) -> void:
	var length := int(seconds * RATE)
	var phase := 0.0
	var filtered := 0.0
	for i: int in length:
		var age := float(i) / length
		var step := hertz * glide ** age / RATE
		phase = fmod(phase + step, 1.0)
		var openness := minf(step * (TAU if shape == Shape.NOISE else 24.0), 1.0)
		filtered = lerpf(filtered, _wave(shape, phase), openness)
		var envelope := minf(i / 60.0, 1.0) * (1.0 - age) ** 2.0
		_samples[(int(start * RATE) + i) % _samples.size()] += filtered * envelope * gain


func save(path: String) -> void:
	var data := PackedByteArray()
	data.resize(_samples.size() * 2)
	for i: int in _samples.size():
		data.encode_s16(i * 2, int(tanh(_samples[i]) * 32000.0))
	var stream := AudioStreamWAV.new()
	stream.format = AudioStreamWAV.FORMAT_16_BITS
	stream.mix_rate = RATE
	stream.data = data
	stream.save_to_wav(path)


func _wave(shape: Shape, phase: float) -> float:
	match shape:
		Shape.SINE:
			return sin(phase * TAU)
		Shape.TRIANGLE:
			return absf(phase * 4.0 - 2.0) - 1.0
		Shape.SQUARE:
			return signf(phase - 0.5)
		Shape.SAW:
			return phase * 2.0 - 1.0
	return _random.randf_range(-1.0, 1.0)

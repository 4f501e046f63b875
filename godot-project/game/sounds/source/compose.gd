extends SceneTree
## Writes the game's sounds: godot --headless --script game/sounds/source/compose.gd

const Tape := preload("tape.gd")
const PATH := "res://game/sounds/%s.wav"
## A minor, F, C and G.
const CHORDS: Array[Array] = [[0, 3, 7], [-4, 0, 3], [-2, 3, 7], [-2, 2, 5]]


func _initialize() -> void:
	_sweep("shot", Tape.Shape.SQUARE, 0.09, 900.0, 0.06, 0.3)
	_sweep("pop", Tape.Shape.NOISE, 0.09, 2600.0, 0.22, 0.2)
	_sweep("bite", Tape.Shape.SAW, 0.16, 190.0, 0.22, 0.4)
	_sweep("rewind", Tape.Shape.TRIANGLE, 0.7, 1300.0, 0.25, 0.1)
	_jingle("scrap", [24, 31], 0.04, 0.07)
	_jingle("power", [12, 16, 19, 24], 0.06, 0.2)
	_jingle("wave", [-5, 0, 7], 0.16, 0.28)
	_jingle("victory", [3, 7, 10, 15, 10, 15, 19, 27], 0.14, 0.28)
	_jingle("defeat", [7, 3, 0, -5, -12], 0.22, 0.3)
	_blast().save(PATH % "blast")
	_title_music().save(PATH % "title_music")
	_arena_music().save(PATH % "arena_music")
	quit()


func _sweep(
	file: String, shape: Tape.Shape, seconds: float, hertz: float, gain: float, glide: float
) -> void:
	var tape := Tape.new(seconds)
	tape.add(shape, 0.0, seconds, hertz, gain, glide)
	tape.save(PATH % file)


func _jingle(file: String, notes: Array[int], beat: float, gain: float) -> void:
	var tape := Tape.new(beat * (notes.size() + 3))
	for i: int in notes.size():
		tape.add(Tape.Shape.TRIANGLE, i * beat, beat * 4.0, Tape.note(notes[i]), gain)
	tape.save(PATH % file)


func _blast() -> Tape:
	var tape := Tape.new(0.9)
	tape.add(Tape.Shape.NOISE, 0.0, 0.9, 1800.0, 0.8, 0.05)
	tape.add(Tape.Shape.SINE, 0.0, 0.5, 110.0, 0.5, 0.25)
	return tape


func _title_music() -> Tape:
	var beat := 0.36
	var tape := Tape.new(beat * 32)
	for step: int in 32:
		var chord := CHORDS[step >> 3]
		var pitch := Tape.note(chord[step % 8 % 3] + (12 if step % 8 > 2 else 0))
		tape.add(Tape.Shape.SINE, step * beat, 1.4, pitch, 0.11)
		tape.add(Tape.Shape.SINE, (step + 1.5) * beat, 1.4, pitch, 0.03)
		if step % 8 == 0:
			tape.add(Tape.Shape.TRIANGLE, step * beat, 4.0, Tape.note(chord[0] - 12), 0.16)
	return tape


func _arena_music() -> Tape:
	var beat := 0.115
	var tape := Tape.new(beat * 128)
	for step: int in 128:
		var at := step * beat
		var chord := CHORDS[step >> 5]
		if step % 4 == 0:
			tape.add(Tape.Shape.SINE, at, 0.2, 140.0, 0.34, 0.25)
		else:
			tape.add(Tape.Shape.SAW, at, 0.16, Tape.note(chord[0] - 24), 0.18)
		if step % 8 == 4:
			tape.add(Tape.Shape.NOISE, at, 0.15, 2400.0, 0.16)
		if step % 4 == 2:
			tape.add(Tape.Shape.NOISE, at, 0.04, 8000.0, 0.06)
		if step % 8 in [0, 3, 6]:
			var pitch := Tape.note(chord[(step + (step >> 4)) % 3] + 12)
			tape.add(Tape.Shape.SQUARE, at, 0.3, pitch, 0.045)
			tape.add(Tape.Shape.TRIANGLE, at + beat * 2.0, 0.3, pitch, 0.03)
	return tape

extends Control
## Click to ring a chime at the pointer, and crossfade between two tunes.

const Synth := preload("synth.gd")
const RING_SECONDS := 1.5

var _chime := Synth.melody([12], RING_SECONDS)
var _calm := Synth.melody([0, 7, 12, 15, -4, 3, 8, 12], 0.5, true)
var _battle := Synth.melody([0, 0, 12, 0, 10, 0, 7, 8], 0.16, true)
## The age in seconds of each chime that is still ringing.
var _ages: Dictionary[KitVoice, float] = {}

@onready var _status: Label = %Status


func _ready() -> void:
	Sounds.register(_chime, "Master", 5)
	Sounds.play_music(_calm)


func _exit_tree() -> void:
	Sounds.stop_music()
	Sounds.unregister(_chime)
	Sounds.set_bus_volume_linear("Master", 1.0)


func _process(delta: float) -> void:
	for voice: KitVoice in _ages.keys():
		_ages[voice] += delta
		if not voice.is_playing():
			_ages.erase(voice)
	_status.text = "Click anywhere. %d of at most 5 chimes are ringing." % Sounds.voice_count()
	queue_redraw()


func _gui_input(event: InputEvent) -> void:
	var click := event as InputEventMouseButton
	if click and click.pressed and click.button_index == MOUSE_BUTTON_LEFT:
		_ring(click.position)


func _draw() -> void:
	for voice in _ages:
		var progress := minf(_ages[voice] / RING_SECONDS, 1.0)
		var color := Color.from_hsv(voice.pitch_scale / 2.0, 0.55, 1.0, 1.0 - progress)
		draw_circle(voice.position, 12.0 + 150.0 * sqrt(progress), color, false, 4.0, true)


func _ring(point: Vector2) -> void:
	var voice := Sounds.play_at(_chime, point, 0.0, 2.0 - point.y / size.y)
	_ages[voice] = 0.0


func _on_calm_pressed() -> void:
	Sounds.play_music(_calm, 2.0)


func _on_battle_pressed() -> void:
	Sounds.play_music(_battle, 2.0)


func _on_silence_pressed() -> void:
	Sounds.stop_music(2.0)


func _on_volume_value_changed(value: float) -> void:
	Sounds.set_bus_volume_linear("Master", value)

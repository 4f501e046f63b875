extends Control
## Pauses the tree, which stops the world, the waves, the effects and their sounds alike.

signal opening
signal save_requested
signal quit_requested

## The menu stays shut while this is shown.
@export var ending: Control


func _ready() -> void:
	(%Music as Slider).set_value_no_signal(Sounds.get_bus_volume_linear("Music"))


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"pause") and not ending.visible:
		if visible:
			_close()
		else:
			_open()


func _open() -> void:
	opening.emit()
	get_tree().paused = true
	show()
	(%Resume as Button).grab_focus()


func _close() -> void:
	get_tree().paused = false
	hide()


func _on_save_pressed() -> void:
	save_requested.emit()


func _on_quit_pressed() -> void:
	quit_requested.emit()


func _on_music_value_changed(value: float) -> void:
	Sounds.set_bus_volume_linear("Music", value)

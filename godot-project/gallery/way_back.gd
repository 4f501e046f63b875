class_name WayBack
extends CanvasLayer
## The button over an example that returns to the gallery.

var example := ""


func _input(event: InputEvent) -> void:
	if event.is_action_pressed(&"ui_cancel"):
		get_viewport().set_input_as_handled()
		_go_back()


func _go_back() -> void:
	Scenes.arguments = {"example": example}
	await Scenes.change_to(Screens.GALLERY).wait()
	queue_free()

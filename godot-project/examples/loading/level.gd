extends Control
## Shows the arguments that it arrived with.

const MENU := "res://examples/loading/loading.tscn"

var _attempt: int = Scenes.arguments.get("attempt", 1)


func _ready() -> void:
	var route: String = Scenes.arguments.get("route", "the editor")
	(%Status as Label).text = "You came through %s. This is attempt %d." % [route, _attempt]
	(%Retry as Button).grab_focus()


func _on_retry_pressed() -> void:
	Scenes.arguments["attempt"] = _attempt + 1
	Scenes.reload()


func _on_back_pressed() -> void:
	Scenes.arguments = {"status": "You left the cave on attempt %d." % _attempt}
	Scenes.change_to(MENU)

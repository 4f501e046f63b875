extends Control
## A menu that reaches one level in three ways, and shows what a failed change looks like.

const LEVEL := "res://examples/loading/level.tscn"
const PLAIN_SCREEN := preload("plain_screen.tscn")
const THEMED_SCREEN := preload("themed_screen.tscn")

@onready var _status: Label = %Status


func _ready() -> void:
	(%Themed as Button).grab_focus()
	_status.text = Scenes.arguments.get("status", "")


func _on_themed_pressed() -> void:
	Scenes.arguments = {"route": "the addon's loading screen"}
	Scenes.change_through(THEMED_SCREEN, LEVEL)


func _on_plain_pressed() -> void:
	Scenes.arguments = {"route": "a loading screen with no script"}
	Scenes.change_through(PLAIN_SCREEN, LEVEL)


func _on_direct_pressed() -> void:
	Scenes.arguments = {"route": "no loading screen"}
	Scenes.change_to(LEVEL)


func _on_missing_pressed() -> void:
	var task := Scenes.change_to("res://examples/loading/no_such_level.tscn")
	if await task.wait() == null:
		_status.text = task.message


func _on_quit_pressed() -> void:
	Scenes.quit()

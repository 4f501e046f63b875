extends Node
## Saves the world into the slot that the title screen chose.

signal reported(message: String)

@export var world: KitWorld2D
@export var hero: Hero

var _slot: String = Scenes.arguments.get("slot", "practice")
var _picture: Image


## Apart from saving, so that the pause menu is not in the picture.
func take_picture() -> void:
	if DisplayServer.get_name() != "headless":
		_picture = get_viewport().get_texture().get_image()


func save() -> void:
	var summary := {"wave": hero.progress.wave + 1, "score": hero.progress.score}
	var task := Saves.save_with_preview_async(_slot, world.to_data(), summary, _picture)
	task.finished.connect(_on_save_finished)


func _on_save_finished(saved: KitSaveResult) -> void:
	reported.emit("Saved" if saved.ok else saved.message)


func _on_waves_advanced() -> void:
	take_picture()
	save()

class_name Title
extends Control
## Starts a new game or continues a saved one, through the loading screen.

@export var campaign: Campaign
@export var music: AudioStream

@onready var _message: Label = %Message


func _ready() -> void:
	Sounds.play_music(music)
	_message.text = Scenes.arguments.get("message", "")
	(%Slot1 as SaveCard).focus()


func _on_slot_started(slot: String) -> void:
	Scenes.arguments = {"slot": slot, "campaign": campaign}
	Scenes.change_through(Screens.LOADING, Screens.ARENA)


func _on_slot_continued(slot: String) -> void:
	var loaded: KitSaveResult = await Saves.load_async(slot).wait()
	if not loaded.ok:
		_message.text = loaded.message
		return
	Scenes.arguments = {"slot": slot, "world": loaded.data}
	Scenes.change_through(Screens.LOADING, Screens.ARENA)


func _on_gallery_pressed() -> void:
	Sounds.stop_music()
	Scenes.arguments.clear()
	Scenes.change_to(Screens.GALLERY)


func _on_quit_pressed() -> void:
	Scenes.quit()

class_name SaveCard
extends PanelContainer
## Shows one save slot. Its picture and summary are read without loading the save.

signal started(slot: String)
signal continued(slot: String)
signal failed(message: String)

@export var slot := "slot1"

var _is_empty := true

@onready var _details: Label = %Details
@onready var _play: Button = %Play
@onready var _delete: Button = %Delete


func _ready() -> void:
	(%Heading as Label).text = slot.capitalize()
	_refresh()


func focus() -> void:
	_play.grab_focus()


func _refresh() -> void:
	var info := Saves.slot_info(slot)
	_is_empty = info.error == ERR_FILE_NOT_FOUND
	_play.text = "New game" if _is_empty else "Continue"
	_delete.visible = not _is_empty
	_delete.set_pressed_no_signal(false)
	_delete.text = "Delete"
	(%Picture as TextureRect).texture = info.thumbnail_texture()
	if info.ok and info.summary is Dictionary:
		_details.text = "Wave {wave}  ·  {score} points".format(info.summary)
	else:
		_details.text = "Empty" if _is_empty else "Cannot be read"


func _on_play_pressed() -> void:
	if _is_empty:
		started.emit(slot)
	else:
		continued.emit(slot)


func _on_delete_toggled(is_first_press: bool) -> void:
	if is_first_press:
		_delete.text = "Sure?"
		return
	var deleted := Saves.delete(slot)
	if not deleted.ok:
		failed.emit(deleted.message)
	_refresh()
	focus()

extends Control
## A slot menu with thumbnails. The garden has no save code: its KitPersist nodes name what to keep.

const SlotCard := preload("slot_card.gd")
const Garden := preload("garden.gd")

var _saves := KitSaveSubsystem.new()

@onready var _garden: Garden = %Garden
@onready var _view: SubViewport = %View
@onready var _status: Label = %Status


func _ready() -> void:
	_saves.directory = "user://examples/saves"
	for card: SlotCard in %Slots.get_children():
		card.save_pressed.connect(_save.bind(card))
		card.load_pressed.connect(_load.bind(card))
		card.delete_pressed.connect(_delete.bind(card))
		card.show_info(_saves.slot_info(card.slot))


func _save(card: SlotCard) -> void:
	var summary := {"flowers": _garden.flower_count()}
	var picture := _view.get_texture().get_image()
	var task := _saves.save_with_preview_async(card.slot, Saves.capture(_garden), summary, picture)
	_report(await task.wait(), "Saved.", card)


func _load(card: SlotCard) -> void:
	var result: KitSaveResult = await _saves.load_async(card.slot).wait()
	var done := "The save was damaged, so its backup was loaded." if result.recovered else "Loaded."
	if result.ok:
		result = Saves.restore(_garden, result.data)
	_report(result, done, card)


func _delete(card: SlotCard) -> void:
	_report(await _saves.delete_async(card.slot).wait(), "Deleted.", card)


func _report(result: KitSaveResult, done: String, card: SlotCard) -> void:
	_status.text = done if result.ok else result.message
	card.show_info(_saves.slot_info(card.slot))

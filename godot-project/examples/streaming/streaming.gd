extends Node2D
## An island of twelve chunks. The streamer keeps what happens in them, and the journal the rest.

const IslandHero := preload("things/hero.gd")
const IslandHud := preload("ui/hud.gd")
const Journal := preload("journal.gd")
const Options := preload("ui/options.gd")
const Slot := preload("ui/slot.gd")

var journal := Journal.new()

var _saves := KitSaveSubsystem.new()
var _picture: Image

@onready var _streamer: KitStreamer = %Streamer
@onready var _hero: IslandHero = %Hero
@onready var _hud: IslandHud = %Hud
@onready var _menu: Control = %Menu


func _ready() -> void:
	var directory: String = Scenes.arguments.get("directory", "user://examples/streaming")
	_saves.directory = directory
	_saves.register_class(Journal, "Journal")
	_saves.register_class(Journal.Item, "Item")
	_saves.register_class(Journal.Quest, "Quest")
	(%Options as Options).open(_saves.open("options"))
	for slot: Slot in %Slots.get_children():
		slot.save_pressed.connect(_save.bind(slot))
		slot.load_pressed.connect(_load.bind(slot))
		slot.show_info(_saves.slot_info(slot.name))
	_hud.show_journal(journal)
	_hud.say("Two villagers need your help.")
	_wait_for_ground()


func _exit_tree() -> void:
	get_tree().paused = false


func _unhandled_input(event: InputEvent) -> void:
	if not event.is_action_pressed(&"isle_use"):
		return
	var usable := _hero.find_usable()
	if usable:
		_hud.say(usable.use(journal))
		_hud.show_journal(journal)


func _on_menu_toggled(is_open: bool) -> void:
	# Before the menu covers the game. Without a screen there is no picture to take.
	if is_open and DisplayServer.get_name() != "headless":
		_picture = get_viewport().get_texture().get_image()
	_menu.visible = is_open
	(%Journal as Control).visible = not is_open
	get_tree().paused = is_open


func _save(slot: Slot) -> void:
	var data := {"island": _streamer.to_data(), "journal": journal, "hero": _hero.position}
	var summary := {"quests": journal.quests.values().count(true)}
	var task := _saves.save_with_preview_async(slot.name, data, summary, _picture)
	var result: KitSaveResult = await task.wait()
	_hud.say("Saved." if result.ok else result.message)
	slot.show_info(_saves.slot_info(slot.name))


func _load(slot: Slot) -> void:
	var loaded: KitSaveResult = await _saves.load_async(slot.name).wait()
	var result := _streamer.from_data(loaded.data.island) if loaded.ok else loaded
	_hud.say("Loaded." if result.ok else result.message)
	if result.ok:
		journal = loaded.data.journal
		_hud.show_journal(journal)
		_hero.position = loaded.data.hero
		_hero.reset_physics_interpolation()
		(%MenuButton as Button).button_pressed = false
		_wait_for_ground()


## Hides the island until the chunks around the hero are there.
func _wait_for_ground() -> void:
	var curtain: Control = %Curtain
	curtain.show()
	_hero.set_physics_process(false)
	await _streamer.wait()
	_hero.set_physics_process(true)
	curtain.hide()

extends GridContainer
## The key bindings. A store saves each as soon as it changes.

signal changed(hint: String)

const DEFAULTS: Dictionary[String, Key] = {
	"isle_up": KEY_W,
	"isle_left": KEY_A,
	"isle_down": KEY_S,
	"isle_right": KEY_D,
	"isle_use": KEY_E,
}

var _store: KitSaveStore
var _buttons: Dictionary[String, Button] = {}
## The action that waits for its new key.
var _listening := ""


func _exit_tree() -> void:
	for action in _buttons:
		InputMap.erase_action(action)


func _input(event: InputEvent) -> void:
	if _listening and event is InputEventKey and event.is_pressed():
		get_viewport().set_input_as_handled()
		_store.set_value(_listening, _key((event as InputEventKey).physical_keycode))
		_listening = ""
		_apply()


func open(store: KitSaveStore) -> void:
	_store = store
	for action in DEFAULTS:
		InputMap.add_action(action)
		var label := Label.new()
		label.text = action.trim_prefix("isle_").capitalize()
		label.size_flags_horizontal = SIZE_EXPAND_FILL
		var button := Button.new()
		button.name = action
		button.custom_minimum_size.x = 170.0
		button.pressed.connect(_listen.bind(action))
		add_child(label)
		add_child(button)
		_buttons[action] = button
	_apply()


func reset() -> void:
	_store.clear()
	_apply()


func _listen(action: String) -> void:
	_apply()
	_listening = action
	_buttons[action].text = "Press a key"


func _apply() -> void:
	var names := PackedStringArray()
	for action in DEFAULTS:
		var event: InputEventKey = _store.get_value(action, _key(DEFAULTS[action]))
		InputMap.action_erase_events(action)
		InputMap.action_add_event(action, event)
		_buttons[action].text = event.as_text_physical_keycode()
		names.append(_buttons[action].text)
	changed.emit("Walk with %s. Talk and use with %s." % [" ".join(names.slice(0, 4)), names[4]])


static func _key(code: Key) -> InputEventKey:
	var event := InputEventKey.new()
	event.physical_keycode = code
	return event

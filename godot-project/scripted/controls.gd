extends RefCounted
## Sends input actions, which reach the game as those of a keyboard or a gamepad do.


static func hold(action: StringName, strength := 1.0) -> void:
	var event := InputEventAction.new()
	event.action = action
	event.pressed = strength > 0.0
	event.strength = strength
	Input.parse_input_event(event)


static func release(action: StringName) -> void:
	hold(action, 0.0)


static func tap(action: StringName) -> void:
	hold(action)
	release(action)


static func press(button: Button) -> void:
	button.grab_focus()
	tap(&"ui_accept")


static func tap_key(keycode: Key) -> void:
	for is_down: bool in [true, false]:
		var event := InputEventKey.new()
		event.keycode = keycode
		event.pressed = is_down
		Input.parse_input_event(event)


## Clicks a point of the game's own picture, whatever the size of the window.
static func click(viewport: Viewport, point: Vector2) -> void:
	for is_down: bool in [true, false]:
		var event := InputEventMouseButton.new()
		event.button_index = MOUSE_BUTTON_LEFT
		event.position = point
		event.pressed = is_down
		viewport.push_input(event, true)


## Pushes the four actions that start with `stick`, such as "move".
static func tilt(stick: String, direction: Vector2) -> void:
	hold(stick + "_left", maxf(-direction.x, 0.0))
	hold(stick + "_right", maxf(direction.x, 0.0))
	hold(stick + "_up", maxf(-direction.y, 0.0))
	hold(stick + "_down", maxf(direction.y, 0.0))

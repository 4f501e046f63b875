@tool
## Draws the handles of the selected [KitEntity2D] in the 2D view, and lets the mouse drag them.

signal changed

const Components := preload("../components.gd")
const Handle := preload("handle.gd")
const Handles := preload("handles.gd")

## In pixels of the screen, at an editor scale of 1.
const GRAB_DISTANCE := 8.0
const KNOB_RADIUS := 10.0
const MOVE_SHIFT := 26.0
const ICONS: Dictionary[Handle.Kind, StringName] = {
	Handle.Kind.RESIZE: &"EditorHandle",
	Handle.Kind.ADD_POINT: &"EditorHandleAdd",
}

var _entity: KitEntity2D
var _dragged: Handle
## From the mouse to the dragged point, on the screen.
var _grip := Vector2.ZERO
## What the drag has changed: the old values, by property.
var _before := {}
## A texture must outlive the call that draws it.
var _icons: Dictionary[String, Texture2D] = {}


func edit(entity: KitEntity2D) -> void:
	_cancel()
	_entity = entity
	changed.emit()


func draw(overlay: Control) -> void:
	for handle in _handles():
		var place := _on_screen(handle) + handle.shift
		if handle.kind == Handle.Kind.MOVE:
			_draw_knob(overlay, handle, place)
		else:
			var icon := overlay.get_theme_icon(ICONS[handle.kind], &"EditorIcons")
			overlay.draw_texture(icon, place - icon.get_size() / 2.0)


## Tells whether the event was used up.
func take_input(event: InputEvent) -> bool:
	var click := event as InputEventMouseButton
	if not _dragged:
		return click != null and click.pressed and _press(click)
	if event is InputEventMouseMotion:
		_drag(event as InputEventMouseMotion)
	elif click and click.button_index == MOUSE_BUTTON_LEFT and not click.pressed:
		_commit()
	elif (
		event.is_action_pressed(&"ui_cancel") or click and click.button_index == MOUSE_BUTTON_RIGHT
	):
		_cancel()
	else:
		return false
	return true


## Its icon tells which component it moves.
func _draw_knob(overlay: Control, handle: Handle, place: Vector2) -> void:
	var accent := overlay.get_theme_color(&"accent_color", &"Editor")
	var radius := KNOB_RADIUS * EditorInterface.get_editor_scale()
	overlay.draw_line(_on_screen(handle), place, accent)
	overlay.draw_circle(place, radius, overlay.get_theme_color(&"base_color", &"Editor"))
	overlay.draw_circle(place, radius, accent, false, 1.0, true)
	var type := handle.component.get_class()
	if type not in _icons:
		_icons[type] = Components.icon_of(type)
	overlay.draw_texture_rect(_icons[type], Rect2(place, Vector2.ZERO).grow(radius * 0.65), false)


func _handles() -> Array[Handle]:
	var handles: Array[Handle] = []
	if not is_instance_valid(_entity) or not _entity.is_visible_in_tree():
		return handles
	for component: Resource in Components.spawned_by(_entity).filter(_can_be_saved):
		handles.append_array(Handles.of(component, _entity.scale))
	# Offsets are mostly zero, so their handles would hide each other and the node's own origin.
	var shift := Vector2.from_angle(-PI * 0.75) * MOVE_SHIFT * EditorInterface.get_editor_scale()
	for handle in handles:
		if handle.kind == Handle.Kind.MOVE:
			handle.shift = shift
			while handles.any(_is_covered.bind(handle)):
				handle.shift += shift / 2.0
			shift = shift.rotated(PI / 2.0) * 1.05
	return handles


func _is_covered(handle: Handle, knob: Handle) -> bool:
	var distance := _on_screen(handle).distance_to(_on_screen(knob) + knob.shift)
	var room := (KNOB_RADIUS + GRAB_DISTANCE) * EditorInterface.get_editor_scale()
	return handle.kind != Handle.Kind.MOVE and distance < room


## A component that is built into another scene is not saved with this one.
func _can_be_saved(component: Resource) -> bool:
	var file := component.resource_path.get_slice("::", 0)
	var scene := EditorInterface.get_edited_scene_root()
	return file.get_extension() not in ["tscn", "scn"] or scene and file == scene.scene_file_path


func _to_screen(handle: Handle) -> Transform2D:
	return _entity.get_viewport_transform() * _entity.global_transform * handle.frame


func _on_screen(handle: Handle) -> Vector2:
	return _to_screen(handle) * handle.point


func _nearest(place: Vector2) -> Handle:
	var nearest: Handle
	var reach := GRAB_DISTANCE * EditorInterface.get_editor_scale()
	for handle in _handles():
		var distance := place.distance_to(_on_screen(handle) + handle.shift)
		if distance < reach:
			nearest = handle
			reach = distance
	return nearest


func _press(click: InputEventMouseButton) -> bool:
	var handle := _nearest(click.position)
	if handle and click.button_index == MOUSE_BUTTON_LEFT:
		_dragged = handle
		_grip = _on_screen(handle) - click.position
		return true
	if handle and handle.removal and click.button_index == MOUSE_BUTTON_RIGHT:
		_dragged = handle
		_apply(handle.removal)
		_commit()
		return true
	return false


func _drag(motion: InputEventMouseMotion) -> void:
	var to := _to_screen(_dragged).affine_inverse() * (motion.position + _grip)
	_apply(_dragged.drag.call(to if motion.shift_pressed else to.round(), motion.alt_pressed))


## Keeps the last good values while the new ones are refused, as those of a crossed outline are.
func _apply(values: Dictionary) -> void:
	var component := _dragged.component
	for property: StringName in values:
		if not KitWorld2D._accepts(component, property, values[property]):
			return
	for property: StringName in values:
		_before.get_or_add(property, component.get(property))
		component.set(property, values[property])
	changed.emit()


func _commit() -> void:
	var component := _dragged.component
	var is_changed := func(key: StringName) -> bool: return component.get(key) != _before[key]
	if _before.keys().any(is_changed):
		var history := EditorInterface.get_editor_undo_redo()
		var title := "Set %s of %s" % [_before.keys()[0], component.get_class()]
		history.create_action(title, UndoRedo.MERGE_DISABLE, component)
		for property: StringName in _before:
			history.add_do_property(component, property, component.get(property))
			history.add_undo_property(component, property, _before[property])
		history.commit_action()
	_before.clear()
	_dragged = null


func _cancel() -> void:
	for property: StringName in _before:
		_dragged.component.set(property, _before[property])
	_before.clear()
	_dragged = null

@tool
extends VBoxContainer
## One component: Godot's own resource editor, with a menu to move or remove the component.
##
## That editor builds the rows from the component's declaration, and brings their undo and help.

## With null when the component is to be removed.
signal replaced(component: Resource)
signal moved(steps: int)
signal inspected(resource: Resource)
## With the node's property for a field whose key button was pressed.
signal keyed(property: String, value: Variant, advance: bool)
## With the node's property for a field that names an entity.
signal node_picked(property: String, path: NodePath)

enum Action { MOVE_UP, MOVE_DOWN, EDIT_SCRIPT, OPEN_HELP, REMOVE }

const Components := preload("../components.gd")

## The instance ids of the components that were folded by hand.
var folded: Dictionary[int, bool] = {}

var _slot := Slot.new()
var _editor: EditorProperty
var _picker: EditorResourcePicker
var _menu := MenuButton.new()
## What the node's properties for the component's fields start with.
var _prefix := ""
var _is_keying := false
var _references := VBoxContainer.new()


## A property editor needs an object with a property to edit.
class Slot:
	var component: Resource


func _init(component: Resource = null, index := 0, count := 1, read_only := false) -> void:
	_slot.component = component
	var types := "KitComponent"
	if component and component is not KitComponent:
		types = "Resource"
	_editor = EditorInspector.instantiate_property_editor(
		_slot, TYPE_OBJECT, "component", PROPERTY_HINT_RESOURCE_TYPE, types, PROPERTY_USAGE_EDITOR
	)
	_editor.set_object_and_property(_slot, &"component")
	_editor.draw_label = false
	_editor.name_split_ratio = 0.0
	_editor.selectable = false
	_editor.use_folding = true
	_editor.read_only = read_only
	_editor.property_changed.connect(_on_property_changed)
	_editor.resource_selected.connect(_on_resource_selected)
	_editor.property_keyed_with_value.connect(_on_keyed)
	add_child(_editor)
	add_child(_references)
	_picker = _editor.find_children("*", "EditorResourcePicker", true, false)[0]
	var title: Button = _picker.find_children("*", "Button", true, false).filter(_is_title)[0]
	title.draw.connect(_name_script.bind(title))
	for color: StringName in [&"icon_pressed_color", &"icon_hover_pressed_color"]:
		title.add_theme_color_override(color, Color.WHITE)
	_picker.add_child(_menu)
	_fill_menu(index, count, read_only)


func _ready() -> void:
	_menu.icon = get_theme_icon(&"GuiTabMenuHl", &"EditorIcons")
	_editor.update_property()
	if _slot.component and _slot.component.get_instance_id() not in folded:
		# Only the picker can unfold the editor.
		_picker.resource_selected.emit(_slot.component, false)
	_picker.resource_selected.connect(_remember_fold)
	_show_references()


## Adds what only the component of a node has: key buttons, and rows to pick other nodes with.
func place_on(node: KitEntity2D, is_keying: bool) -> void:
	_prefix = node._get_field_prefix(_slot.component)
	if not _prefix:
		return
	_is_keying = is_keying
	for field in KitWorld2D._list_entity_fields(_slot.component):
		var row := EditorInspector.instantiate_property_editor(
			node,
			TYPE_NODE_PATH,
			_prefix + field,
			PROPERTY_HINT_NODE_PATH_VALID_TYPES,
			"KitEntity2D",
			PROPERTY_USAGE_EDITOR
		)
		row.set_object_and_property(node, _prefix + field)
		row.label = field.capitalize()
		row.tooltip_text = "property|%s|%s" % [_declarer_of(field), field]
		row.selectable = false
		row.read_only = _editor.read_only
		row.property_changed.connect(node_picked.emit.unbind(2))
		_references.add_child(row)


## Whether a row of the inspector is to have a key button, as one of the component's fields.
func can_key(row: EditorProperty) -> bool:
	var is_own := row.get_edited_object() == _slot.component and is_ancestor_of(row)
	return _is_keying and is_own and not row.get_edited_property().begins_with("resource_")


func update_references() -> void:
	for row: EditorProperty in _references.get_children():
		row.update_property()


func _show_references() -> void:
	var is_open := _slot.component != null and _slot.component.get_instance_id() not in folded
	_references.visible = is_open and _references.get_child_count() > 0
	update_references()


func _declarer_of(field: String) -> String:
	var type := _slot.component.get_class()
	while not ClassDB.class_has_method(type, "get_" + field, true):
		type = ClassDB.get_parent_class(type)
	return type


func _is_title(button: Button) -> bool:
	return button.clip_text


## The picker calls a script without a class name by its base class, and does so on each update.
func _name_script(title: Button) -> void:
	var component := _slot.component
	if component and component.get_script() and title.text == component.get_class():
		title.set_deferred(&"text", Components.type_name(Components.type_of(component)))


func _fill_menu(index: int, count: int, read_only: bool) -> void:
	var has_script := _slot.component != null and Components.type_of(_slot.component) is Script
	var popup := _menu.get_popup()
	for item: Array in [
		["Move Up", Action.MOVE_UP, not read_only and index > 0],
		["Move Down", Action.MOVE_DOWN, not read_only and index < count - 1],
		["Edit Script", Action.EDIT_SCRIPT, has_script],
		["Open Documentation", Action.OPEN_HELP, _slot.component != null],
		["Remove Component", Action.REMOVE, not read_only],
	]:
		popup.add_item(item[0], item[1])
		popup.set_item_disabled(-1, not item[2])
	popup.id_pressed.connect(_act)
	_menu.tooltip_text = "Move or remove this component."


func _act(action: Action) -> void:
	match action:
		Action.MOVE_UP:
			moved.emit(-1)
		Action.MOVE_DOWN:
			moved.emit(1)
		Action.EDIT_SCRIPT:
			Components.open_script(_slot.component.get_script())
		Action.OPEN_HELP:
			var script: Script = _slot.component.get_script()
			var is_named := script != null and not script.get_global_name().is_empty()
			var page := Components.type_name(script) if is_named else _slot.component.get_class()
			EditorInterface.set_main_screen_editor("Script")
			EditorInterface.get_script_editor().goto_help("class_name:" + page)
		Action.REMOVE:
			replaced.emit(null)


func _remember_fold(component: Resource, inspect: bool) -> void:
	if not inspect and not folded.erase(component.get_instance_id()):
		folded[component.get_instance_id()] = true
	_show_references()


func _on_keyed(path: String, value: Variant, advance := false) -> void:
	keyed.emit(_prefix + path.trim_prefix("component:"), value, advance)


func _on_property_changed(
	_property: StringName, value: Variant, _field: StringName, _changing: bool
) -> void:
	replaced.emit(value as Resource)


func _on_resource_selected(_path: String, resource: Resource) -> void:
	inspected.emit(resource)

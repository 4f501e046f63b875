@tool
extends EditorProperty
## A panel for each component, the warnings about them, and the Add Component menu.

const AddMenu := preload("add_menu.gd")
const ComponentPanel := preload("component_panel.gd")
const Components := preload("../components.gd")
const Warnings := preload("../warnings.gd")

## The instance ids of the components that were folded by hand.
var folded: Dictionary[int, bool] = {}

var _shown: Array[Resource] = []
var _panels := VBoxContainer.new()
var _warnings := Label.new()
var _menu := AddMenu.new()


func _init() -> void:
	var column := VBoxContainer.new()
	for control: Control in [_panels, _warnings, _menu]:
		column.add_child(control)
	add_child(column)
	set_bottom_editor(column)
	_warnings.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	_menu.chosen.connect(_add)
	var history := EditorInterface.get_editor_undo_redo()
	history.history_changed.connect(_update_warnings, CONNECT_DEFERRED)
	history.version_changed.connect(_update_warnings, CONNECT_DEFERRED)


func _ready() -> void:
	_warnings.add_theme_color_override(&"font_color", get_theme_color(&"warning_color", &"Editor"))


func _update_property() -> void:
	var components := _components()
	_menu.present = Components.types_in(components)
	_menu.offers_transform = get_edited_object() is KitPrefab
	_menu.disabled = read_only
	_update_warnings()
	if components == _shown:
		return
	_shown = components
	for panel in _panels.get_children():
		_panels.remove_child(panel)
		panel.queue_free()
	for index in components.size():
		var panel := ComponentPanel.new(components[index], index, components.size(), read_only)
		panel.folded = folded
		panel.replaced.connect(_replace.bind(index))
		panel.moved.connect(_move.bind(index))
		panel.inspected.connect(_inspect)
		_panels.add_child(panel)


## A copy, so that undo keeps the old array, and a duplicated node does not share the new one.
func _components() -> Array[Resource]:
	var components: Array[Resource] = get_edited_object().get(get_edited_property())
	return components.duplicate()


func _update_warnings() -> void:
	if is_inside_tree() and is_instance_valid(get_edited_object()):
		_warnings.text = "\n".join(Warnings.of(get_edited_object()))
		_warnings.visible = not _warnings.text.is_empty()


func _add(type: Variant) -> void:
	var components := _components()
	components.append(Components.create(type))
	emit_changed(get_edited_property(), components)


func _replace(component: Resource, index: int) -> void:
	var components := _components()
	if component:
		components[index] = component
	else:
		components.remove_at(index)
	emit_changed(get_edited_property(), components)


func _move(steps: int, index: int) -> void:
	var components := _components()
	components.insert(index + steps, components.pop_at(index))
	emit_changed(get_edited_property(), components)


func _inspect(resource: Resource) -> void:
	resource_selected.emit(get_edited_property(), resource)

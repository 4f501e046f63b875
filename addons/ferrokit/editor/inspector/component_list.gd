@tool
extends EditorProperty
## A panel for each component, the warnings about them, and the Add Component menu.

const AddMenu := preload("add_menu.gd")
const ComponentPanel := preload("component_panel.gd")
const Components := preload("../components.gd")
const Labels := preload("labels.gd")
const Warnings := preload("../warnings.gd")

## The instance ids of the components that were folded by hand.
var folded: Dictionary[int, bool] = {}

var _shown: Array[Resource] = []
var _was_keying := false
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


func _enter_tree() -> void:
	# A panel makes its rows anew whenever it likes.
	get_tree().node_added.connect(_on_node_added)


func _exit_tree() -> void:
	get_tree().node_added.disconnect(_on_node_added)


func _ready() -> void:
	# It is sorted when an animation is opened or closed, and has no signal for that.
	sort_children.connect(_follow_keying, CONNECT_DEFERRED)
	for row in get_parent().get_children():
		if row is EditorProperty and row != self:
			Labels.keep_whole(row as EditorProperty)
	_warnings.add_theme_color_override(&"font_color", get_theme_color(&"warning_color", &"Editor"))


func _update_property() -> void:
	var components := _components()
	_menu.present = Components.types_in(components)
	_menu.offers_transform = get_edited_object() is KitPrefab
	_menu.disabled = read_only
	_update_warnings()
	if components == _shown and keying == _was_keying:
		return
	_shown = components
	_was_keying = keying
	for panel in _panels.get_children():
		_panels.remove_child(panel)
		panel.queue_free()
	for index in components.size():
		var panel := ComponentPanel.new(components[index], index, components.size(), read_only)
		panel.folded = folded
		panel.replaced.connect(_replace.bind(index))
		panel.moved.connect(_move.bind(index))
		panel.inspected.connect(_inspect)
		panel.keyed.connect(_key)
		panel.node_picked.connect(_pick)
		if get_edited_object() is KitEntity2D:
			panel.place_on(get_edited_object() as KitEntity2D, keying)
		_panels.add_child(panel)


func _on_node_added(node: Node) -> void:
	if node is EditorProperty and is_ancestor_of(node):
		# It has yet to be told what it edits.
		_set_up_row.call_deferred(node.get_instance_id())


func _set_up_row(id: int) -> void:
	var row := instance_from_id(id) as EditorProperty
	if row:
		for panel: ComponentPanel in _panels.get_children():
			row.keying = row.keying or panel.can_key(row)
		Labels.keep_whole(row)


func _follow_keying() -> void:
	if keying != _was_keying and is_instance_valid(get_edited_object()):
		_update_property()


## A copy, so that undo keeps the old array, and a duplicated node does not share the new one.
func _components() -> Array[Resource]:
	var components: Array[Resource] = get_edited_object().get(get_edited_property())
	return components.duplicate()


func _update_warnings() -> void:
	if is_inside_tree() and is_instance_valid(get_edited_object()):
		_warnings.text = "\n".join(Warnings.of(get_edited_object()))
		_warnings.visible = not _warnings.text.is_empty()
		for panel: ComponentPanel in _panels.get_children():
			panel.update_references()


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
	_change(components)


func _move(steps: int, index: int) -> void:
	var components := _components()
	components.insert(index + steps, components.pop_at(index))
	_change(components)


## A picked node is stored under its component's place among those of its type, which may change.
func _change(components: Array[Resource]) -> void:
	var node := get_edited_object() as KitEntity2D
	var values := _moved_references(node, components) if node else {}
	if values.is_empty():
		emit_changed(get_edited_property(), components)
		return
	# The inspector would make an action of each property.
	values[get_edited_property()] = components
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action("Change Components", UndoRedo.MERGE_DISABLE, node)
	for property: StringName in values:
		history.add_do_property(node, property, values[property])
		history.add_undo_property(node, property, node.get(property))
	history.add_do_method(node, &"notify_property_list_changed")
	history.add_undo_method(node, &"notify_property_list_changed")
	history.commit_action()


func _moved_references(node: KitEntity2D, components: Array[Resource]) -> Dictionary:
	var after := KitEntity2D.new()
	after.prefab = node.prefab
	after.components = components
	var paths := {}
	for component in Components.spawned_by(node):
		for field in KitWorld2D._list_entity_fields(component):
			var old := node._get_field_prefix(component) + field
			var new_prefix := after._get_field_prefix(component)
			if node.get(old) and new_prefix + field != old:
				paths.get_or_add(old, NodePath())
				if new_prefix:
					paths[new_prefix + field] = node.get(old)
	after.free()
	return paths


func _key(property: String, value: Variant, advance: bool) -> void:
	emit_signal(&"property_keyed_with_value", property, value, advance)


func _pick(property: String, path: NodePath) -> void:
	emit_changed(property, path)


func _inspect(resource: Resource) -> void:
	resource_selected.emit(get_edited_property(), resource)

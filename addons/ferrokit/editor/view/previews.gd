@tool
extends Node
## Gives each [KitEntity2D] of the edited scene a preview, and has them look again after each edit.

signal changed

const Preview := preload("preview.gd")

var _previews: Dictionary[KitEntity2D, Preview] = {}


func _enter_tree() -> void:
	get_tree().node_added.connect(_on_node_added)
	var scene := EditorInterface.get_edited_scene_root()
	if scene:
		for node: Node in [scene] + scene.find_children("*", "KitEntity2D", true, false):
			_on_node_added(node)


func _ready() -> void:
	# Neither a node nor a prefab tells when its components are replaced.
	var history := EditorInterface.get_editor_undo_redo()
	history.history_changed.connect(_refresh, CONNECT_DEFERRED)
	history.version_changed.connect(_refresh, CONNECT_DEFERRED)


func _exit_tree() -> void:
	get_tree().node_added.disconnect(_on_node_added)
	for entity: KitEntity2D in _previews.keys():
		_detach(entity)


func _on_node_added(node: Node) -> void:
	if node is KitEntity2D:
		# It takes no child while it enters the tree.
		_attach.call_deferred(node.get_instance_id())


func _attach(id: int) -> void:
	var entity := instance_from_id(id) as KitEntity2D
	if not is_inside_tree() or not entity or entity in _previews:
		return
	if entity.is_part_of_edited_scene():
		var preview := Preview.new()
		_previews[entity] = preview
		preview.changed.connect(changed.emit)
		entity.tree_exiting.connect(_detach.bind(entity))
		entity.add_child(preview, false, INTERNAL_MODE_FRONT)


func _detach(entity: KitEntity2D) -> void:
	entity.tree_exiting.disconnect(_detach)
	entity._show_warnings([])
	_previews[entity].retire()
	_previews.erase(entity)


func _refresh() -> void:
	for preview: Preview in _previews.values():
		preview.refresh()

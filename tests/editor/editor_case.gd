@tool
extends TestCase
## Base of the tests that run inside the editor. Each gets a new scene with one entity, selected.

const TOOLS := "res://addons/ferrokit/editor/"

static var _scenes := 0

var scene: Node
var entity: KitEntity2D


func before_each():
	await frames(5)
	await until(func(): return not EditorInterface.get_resource_filesystem().is_scanning())
	var root := KitWorld2D.new()
	add_to(root, KitEntity2D.new()).name = "Entity"
	_scenes += 1
	await open(save(root, "res://scene_%d.tscn" % _scenes))


func save(root: Node, path: String) -> String:
	root.name = path.get_file().get_basename().to_pascal_case()
	var packed := PackedScene.new()
	packed.pack(root)
	root.free()
	ResourceSaver.save(packed, path)
	return path


func open(path: String):
	EditorInterface.open_scene_from_path(path)
	await frames(3)
	scene = EditorInterface.get_edited_scene_root()
	entity = scene.get_node("Entity")
	EditorInterface.set_main_screen_editor("2D")
	await select(entity)


func add_to(root: Node, child: Node) -> Node:
	root.add_child(child, true)
	child.owner = root
	return child


func select(node: Node):
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(node)
	await frames(4)


## Sets a property as the inspector does.
func edit(object: Object, property: StringName, value):
	var actions := EditorInterface.get_editor_undo_redo()
	actions.create_action("Edit", UndoRedo.MERGE_DISABLE, scene)
	actions.add_do_property(object, property, value)
	actions.add_undo_property(object, property, object.get(property))
	actions.commit_action()
	await frames(3)


func give(components: Array[Resource], holder: Object = entity):
	await edit(holder, &"components", components)


## Chooses Scene > Undo.
func undo():
	for menu in find_in(EditorInterface.get_base_control(), "PopupMenu"):
		for index in menu.item_count:
			if menu.name == "Scene" and menu.get_item_text(index).begins_with("Undo"):
				menu.id_pressed.emit(menu.get_item_id(index))
	await frames(3)


## Waits for at most a minute, and tells whether the condition came true.
func until(condition: Callable) -> bool:
	var deadline := Time.get_ticks_msec() + 60_000
	while not condition.call() and Time.get_ticks_msec() < deadline:
		await frames(1)
	return condition.call()


func pause(seconds: float):
	var end := Time.get_ticks_msec() + seconds * 1000.0
	await until(func(): return Time.get_ticks_msec() > end)


func find_in(root: Node, type: String) -> Array[Node]:
	return root.find_children("*", type, true, false)


## The nodes that have the script at this path among the editor tools.
func find_tools(root: Node, path: String) -> Array[Node]:
	return find_in(root, "Node").filter(func(it): return it.get_script() == load(TOOLS + path))


## The Add Component menu, as it is when it opens.
func add_menu() -> PopupMenu:
	var button = find_tools(EditorInterface.get_inspector(), "inspector/add_menu.gd").back()
	button.about_to_popup.emit()
	return button.get_popup()


## Whether each item can be chosen, by its text. Those of submenus are included.
func items_of(menu: PopupMenu) -> Dictionary:
	var items := {}
	for index in menu.item_count:
		if menu.get_item_submenu_node(index):
			items.merge(items_of(menu.get_item_submenu_node(index)))
		elif not menu.is_item_separator(index):
			items[menu.get_item_text(index)] = not menu.is_item_disabled(index)
	return items


func choose(menu: PopupMenu, text: String):
	for popup in [menu] + find_in(menu, "PopupMenu"):
		for index in popup.item_count:
			if popup.get_item_text(index) == text and not popup.is_item_disabled(index):
				popup.id_pressed.emit(popup.get_item_id(index))
				popup.index_pressed.emit(index)
	await frames(4)


## The row of a property in the inspector.
func row_of(object: Object, property: StringName) -> EditorProperty:
	for row in find_in(EditorInterface.get_inspector(), "EditorProperty"):
		if row.get_edited_object() == object and row.get_edited_property() == property:
			return row
	return null

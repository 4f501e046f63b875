@tool
extends MenuButton
## The Add Component menu: the built-in components, the game's Rust ones, structs and scripts.

## With the name of a class, or a script.
signal chosen(type: Variant)

const Components := preload("../components.gd")

const SUBMENUS: Dictionary[String, String] = {"KitCollider2D": "Collider", "KitJoint2D": "Joint"}
## Only the nodes that mirror a level have a use for them.
const NEVER_OFFERED: PackedStringArray = [
	"KitNodeBody2D", "KitTileChunkCollider2D", "KitTileMapBody2D"
]
const NEW_SCRIPTS: Dictionary[String, StringName] = {
	"New Data Script...": &"KitData",
	"New Component Script...": &"KitComponent",
	"New Behaviour Script...": &"KitBehaviour",
}

## The types that are there already.
var present := []
var offers_transform := false

var _summaries := KitWorld2D._list_component_classes()


func _init() -> void:
	text = "Add Component"
	flat = false
	theme_type_variation = &"InspectorActionButton"
	size_flags_horizontal = Control.SIZE_SHRINK_CENTER
	focus_mode = Control.FOCUS_ALL
	about_to_popup.connect(_fill)
	get_popup().index_pressed.connect(_choose.bind(get_popup()))


func _ready() -> void:
	icon = get_theme_icon(&"Add", &"EditorIcons")


func _fill() -> void:
	var popup := get_popup()
	popup.clear(true)
	var names := _summaries.keys()
	for hidden in NEVER_OFFERED:
		names.erase(hidden)
	if not offers_transform:
		names.erase("KitTransform2D")
	for base in SUBMENUS:
		var submenu := PopupMenu.new()
		submenu.index_pressed.connect(_choose.bind(submenu))
		for type: String in names.filter(ClassDB.is_parent_class.bind(base)):
			_offer(submenu, type)
			names.erase(type)
		popup.add_submenu_node_item(SUBMENUS[base], submenu)
		_decorate(popup, base)
	var from_rust := names.filter(func(type: String) -> bool: return not type.begins_with("Kit"))
	for type: String in names:
		if type not in from_rust:
			_offer(popup, type)
	if from_rust:
		popup.add_separator("Rust")
	for type: String in from_rust:
		_offer(popup, type)
	var structs := Components.structs()
	if structs:
		popup.add_separator("C# Structs")
	for type in structs:
		_offer(popup, type)
	popup.add_separator("Scripts")
	var scripts := _find_scripts(EditorInterface.get_resource_filesystem().get_filesystem())
	scripts.sort_custom(_by_name)
	for script in scripts:
		_offer(popup, script)
	for label in NEW_SCRIPTS:
		popup.add_icon_item(get_theme_icon(&"ScriptCreate", &"EditorIcons"), label)


func _offer(popup: PopupMenu, type: Variant) -> void:
	popup.add_item(Components.type_name(type))
	popup.set_item_metadata(-1, type)
	popup.set_item_disabled(-1, type in present and not Components.is_repeatable(type))
	if type is Script:
		popup.set_item_tooltip(-1, (type as Script).resource_path)
	elif type is String:
		var summary: String = _summaries[type]
		popup.set_item_tooltip(-1, summary.remove_chars("[]`"))
	_decorate(popup, type)


func _decorate(popup: PopupMenu, type: Variant) -> void:
	popup.set_item_icon(-1, Components.icon_of(type))
	popup.set_item_icon_max_width(-1, get_theme_constant(&"class_icon_size", &"Editor"))


func _find_scripts(folder: EditorFileSystemDirectory) -> Array[Script]:
	var found: Array[Script] = []
	for index in folder.get_file_count():
		if _may_be_component(folder, index):
			var script := load(folder.get_file_path(index)) as Script
			if script and not script.is_abstract() and Components.is_component_script(script):
				found.append(script)
	for index in folder.get_subdir_count():
		found.append_array(_find_scripts(folder.get_subdir(index)))
	return found


## Spares loading every script of the project, along with all that it preloads.
func _may_be_component(folder: EditorFileSystemDirectory, index: int) -> bool:
	if folder.get_file_type(index) == &"CSharpScript":
		return "/ferrokit/csharp/" not in folder.get_path()
	if folder.get_file_type(index) != &"GDScript":
		return false
	var base := folder.get_file_script_class_extends(index)
	return not ClassDB.class_exists(base) or ClassDB.is_parent_class(base, &"KitComponent")


func _by_name(a: Script, b: Script) -> bool:
	return Components.type_name(a).naturalnocasecmp_to(Components.type_name(b)) < 0


func _choose(index: int, popup: PopupMenu) -> void:
	if popup.get_item_metadata(index) != null:
		chosen.emit(popup.get_item_metadata(index))
		return
	var base := NEW_SCRIPTS[popup.get_item_text(index)]
	var scene := EditorInterface.get_edited_scene_root()
	var folder := scene.scene_file_path.get_base_dir() if scene else ""
	var path := (folder if folder else "res://").path_join(
		base.replace("Kit", "new").to_snake_case()
	)
	var dialog := ScriptCreateDialog.new()
	add_child(dialog)
	dialog.config(base, path + ".gd", false)
	dialog.title = popup.get_item_text(index).trim_suffix("...")
	dialog.script_created.connect(_on_script_created)
	dialog.canceled.connect(dialog.queue_free)
	dialog.popup_centered()


func _on_script_created(script: Script) -> void:
	if Components.is_component_script(script):
		chosen.emit(script)
	Components.open_script.call_deferred(script)

@tool
extends EditorInspectorPlugin
## Shows the components of a [KitEntity2D] or a [KitPrefab] as panels.

const ComponentList := preload("component_list.gd")

# Not static: a plugin's script with a static variable leaks when the editor exits.
var _folded: Dictionary[int, bool] = {}


func _can_handle(object: Object) -> bool:
	return object is KitEntity2D or object is KitPrefab


func _parse_property(
	_object: Object,
	_type: Variant.Type,
	name: String,
	_hint: PropertyHint,
	_hint_string: String,
	_usage: int,
	_wide: bool
) -> bool:
	if name == "components":
		var list := ComponentList.new()
		list.folded = _folded
		add_property_editor(name, list)
	return name == "components"

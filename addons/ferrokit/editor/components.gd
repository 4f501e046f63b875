@tool
## What the editor tools know about component resources.
##
## In the editor a script component is a placeholder, so nothing here calls into one.

## To the engine, a C# component is a plain resource whose script descends from this file.
const CSHARP_BASE := "KitComponent.cs"

static var _declared: Dictionary[String, Dictionary] = {}


## The components that are declared in Rust, by name. Each has "summary" and "repeatable".
static func declared() -> Dictionary[String, Dictionary]:
	if _declared.is_empty():
		for row: Dictionary in KitWorld2D._list_component_classes():
			_declared[row.name] = row
	return _declared


static func is_component(resource: Resource) -> bool:
	if resource.get_script():
		return is_component_script(resource.get_script())
	return resource.get_class() in declared()


static func is_component_script(script: Script) -> bool:
	if script.get_instance_base_type() in [&"KitComponent", &"KitBehaviour"]:
		return true
	while script and script.resource_path.get_file() != CSHARP_BASE:
		script = script.get_base_script()
	return script != null


## A component's script, or else the name of its class.
static func type_of(component: Resource) -> Variant:
	return component.get_script() if component.get_script() else component.get_class()


static func type_name(type: Variant) -> String:
	if type is not Script:
		return type
	var script: Script = type
	if script.get_global_name():
		return script.get_global_name()
	return script.resource_path.get_file()


static func is_repeatable(type: Variant) -> bool:
	return type is String and declared().get(type, {}).get("repeatable", false)


static func create(type: Variant) -> Resource:
	if type is not Script:
		return ClassDB.instantiate(type)
	var script: Script = type
	var component: Resource = ClassDB.instantiate(script.get_instance_base_type())
	component.set_script(script)
	if not script.get_global_name():
		# The inspector would otherwise call it by its base class.
		component.resource_name = type_name(script).get_basename().capitalize()
	return component


## The types in a list of components, whose empty slots are skipped.
static func types_in(components: Array[Resource]) -> Array:
	return components.filter(is_instance_valid).map(type_of)


## What a [KitPrefab] or a [KitEntity2D] spawns: the node's own replace those of its prefab.
static func spawned_by(holder: Object) -> Array[Resource]:
	var own: Array[Resource] = holder.get(&"components")
	var spawned: Array[Resource] = []
	if holder is KitEntity2D and (holder as KitEntity2D).prefab:
		var own_types := types_in(own)
		for component in spawned_by((holder as KitEntity2D).prefab):
			var type: Variant = type_of(component)
			if is_repeatable(type) or type not in own_types:
				spawned.append(component)
	spawned.append_array(own.filter(is_instance_valid))
	return spawned

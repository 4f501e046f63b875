@tool
## What the editor tools know about component resources.
##
## In the editor a script component is a placeholder, so nothing here calls into one.

const SCRIPT_BASES: Array[StringName] = [&"KitData", &"KitComponent", &"KitBehaviour"]
## To the engine, a C# component is a plain resource whose script descends from this file.
const CSHARP_BASE := "KitComponent.cs"
## The script of every C# struct's template. The type of such a template is the struct's name.
const STRUCT_SCRIPT := "res://addons/ferrokit/csharp/World/Data/KitData.cs"


static func is_component(resource: Resource) -> bool:
	if resource.get_script():
		return _is_struct(resource) or is_component_script(resource.get_script())
	return resource is KitComponent and resource.get_class() not in SCRIPT_BASES


static func is_component_script(script: Script) -> bool:
	if script.get_instance_base_type() in SCRIPT_BASES:
		return true
	while script and script.resource_path.get_file() != CSHARP_BASE:
		script = script.get_base_script()
	return script != null


## The names of the game's C# structs, as of its last build.
static func structs() -> Array[StringName]:
	var names: Array[StringName] = []
	# Loading a C# script crashes an engine that has not started .NET.
	var is_built := DirAccess.dir_exists_absolute("res://.godot/mono/temp/bin")
	if ClassDB.class_exists(&"CSharpScript") and is_built:
		var script: Script = load(STRUCT_SCRIPT)
		if script.can_instantiate():
			names.assign(script.call(&"ListStructs"))
	return names


## A component's script, the name of its class as a String, or that of its struct as a StringName.
static func type_of(component: Resource) -> Variant:
	if _is_struct(component):
		return StringName(str(component.get(&"StructName")))
	return component.get_script() if component.get_script() else component.get_class()


static func type_name(type: Variant) -> String:
	if type is not Script:
		return type
	var script: Script = type
	if script.get_global_name():
		return script.get_global_name()
	return script.resource_path.get_file()


## The icon of a class or a script, or of its nearest base that has one.
static func icon_of(type: Variant) -> Texture2D:
	var folder := (new().get_script() as Script).resource_path.get_base_dir().path_join("icons")
	var base: String = (type as Script).get_instance_base_type() if type is Script else type
	if type is StringName:
		base = "KitData"
	while base and not ResourceLoader.exists(folder.path_join(base + ".svg")):
		base = ClassDB.get_parent_class(base)
	return load(folder.path_join(base + ".svg" if base else "KitComponent.svg"))


static func is_repeatable(type: Variant) -> bool:
	return type is String and KitWorld2D._is_repeatable(type)


static func create(type: Variant) -> Resource:
	if type is StringName:
		var template := create(load(STRUCT_SCRIPT))
		template.set(&"StructName", type)
		return template
	if type is not Script:
		return ClassDB.instantiate(type)
	var script: Script = type
	var component: Resource = ClassDB.instantiate(script.get_instance_base_type())
	component.set_script(script)
	return component


## Leaves the inspector on the entity, which [method EditorInterface.edit_resource] would not.
static func open_script(script: Script) -> void:
	if script is GDScript:
		EditorInterface.set_main_screen_editor("Script")
	EditorInterface.edit_script(script)


## The types in a list of components, whose empty slots are skipped.
static func types_in(components: Array[Resource]) -> Array:
	return components.filter(is_instance_valid).map(type_of)


## What a [KitPrefab] or a [KitEntity2D] spawns. A component replaces that of an earlier prefab.
static func spawned_by(holder: Object, met: Array[Object] = []) -> Array[Resource]:
	var spawned: Array[Resource] = []
	var inherited: Array[Resource] = []
	for item in _items_of(holder, met):
		var added: Array[Resource] = [item]
		if item is KitPrefab:
			added = spawned_by(item, met)
		var types := types_in(added)
		for old: Resource in inherited.duplicate():
			if type_of(old) in types and not is_repeatable(type_of(old)):
				inherited.erase(old)
				spawned.erase(old)
		spawned.append_array(added)
		if item is KitPrefab:
			inherited.append_array(added)
	return spawned


## The prefabs of the children that a [KitPrefab] or a [KitEntity2D] spawns.
static func children_of(holder: Object, met: Array[Object] = []) -> Array[KitPrefab]:
	var children: Array[KitPrefab] = []
	for item in _items_of(holder, met):
		if item is KitPrefab:
			children.append_array(children_of(item, met))
	if holder is KitPrefab:
		children.append_array((holder as KitPrefab).children.filter(is_instance_valid))
	return children


## Its components, after a node's prefab. A prefab counts once, since it may contain itself.
static func _items_of(holder: Object, met: Array[Object]) -> Array[Resource]:
	var items: Array[Resource] = []
	if holder not in met:
		met.append(holder)
		if holder is KitEntity2D:
			items.append((holder as KitEntity2D).prefab)
		items.append_array(holder.get(&"components"))
	return items.filter(is_instance_valid)


static func _is_struct(resource: Resource) -> bool:
	var script: Script = resource.get_script()
	return script != null and script.resource_path == STRUCT_SCRIPT

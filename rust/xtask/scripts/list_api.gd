extends SceneTree
## Writes what a project can use of Ferrokit, one entry a line: list_api.gd -- FILE

const ADDON := "res://addons/ferrokit/"
const NO_PROPERTY := PROPERTY_USAGE_CATEGORY | PROPERTY_USAGE_GROUP | PROPERTY_USAGE_SUBGROUP

var _entries := PackedStringArray()


func _initialize() -> void:
	var extension := ConfigFile.new()
	extension.load(ADDON + "ferrokit.gdextension")
	# The editor's tests require an icon of every class but the internal ones.
	for type in extension.get_section_keys("icons"):
		_add_engine_class(type)
	for declared in ProjectSettings.get_global_class_list():
		_add_script_class(declared["class"], load(declared.path))
	_add_settings()
	for file in DirAccess.get_files_at(ADDON + "loading"):
		if file.get_extension() in ["tscn", "tres"]:
			_entries.append("file %sloading/%s" % [ADDON, file])
	var output := FileAccess.open(OS.get_cmdline_user_args()[0], FileAccess.WRITE)
	output.store_string("\n".join(_entries))
	quit()


func _add_engine_class(type: String) -> void:
	_entries.append("%s extends %s" % [type, ClassDB.get_parent_class(type)])
	if ClassDB.can_instantiate(type):
		_entries.append(type + ".new()")
	for method in ClassDB.class_get_method_list(type, true):
		if method.flags & METHOD_FLAG_VIRTUAL or not method.name.begins_with("_"):
			_add_method(type, method)
	for property in ClassDB.class_get_property_list(type, true):
		var default: Variant = null
		# The engine warns of an object as a default, and some getters make one on first use.
		if property.type != TYPE_OBJECT:
			default = ClassDB.class_get_property_default_value(_concrete(type), property.name)
		_add_property(type, property, default)
	for declared in ClassDB.class_get_signal_list(type, true):
		_add_signal(type, declared)
	for constant in ClassDB.class_get_integer_constant_list(type, true):
		var value := ClassDB.class_get_integer_constant(type, constant)
		var group := ClassDB.class_get_integer_constant_enum(type, constant, true)
		_entries.append(
			"%s.%s: %s = %d (constant)" % [type, constant, group if group else &"int", value]
		)


## The engine reads a default from an instance, so an abstract class needs a child to stand in.
func _concrete(type: String) -> String:
	var family := ClassDB.get_inheriters_from_class(type)
	family.sort()
	for member in [type] + Array(family):
		if ClassDB.can_instantiate(member):
			return member
	return type


## Scenes and resources name a script by its path, so that is public too.
func _add_script_class(type: String, script: Script) -> void:
	_entries.append("%s extends %s" % [type, script.get_instance_base_type()])
	_entries.append("%s is %s" % [type, script.resource_path])
	for method in script.get_script_method_list():
		if not method.name.begins_with("_") and not method.name.begins_with("@"):
			_add_method(type, method)
	var instance: Object = script.new()
	for property in script.get_script_property_list():
		_add_property(type, property, instance.get(property.name))
	if instance is not RefCounted:
		instance.free()
	for declared in script.get_script_signal_list():
		_add_signal(type, declared)


func _add_settings() -> void:
	for setting in ProjectSettings.get_property_list():
		var value: Variant = ProjectSettings.get_setting(setting.name)
		if setting.name.begins_with("ferrokit/"):
			_entries.append("setting %s = %s" % [_typed(setting), _literal(value)])
		elif setting.name.begins_with("autoload/"):
			var script: Script = load(value.trim_prefix("*"))
			var parts := [
				setting.name.get_file(), script.get_instance_base_type(), script.resource_path
			]
			_entries.append("autoload %s: %s is %s" % parts)


func _add_method(type: String, method: Dictionary) -> void:
	var entry := "%s.%s -> %s" % [type, _signature(method), _type_of(method["return"], "void")]
	if method.flags & METHOD_FLAG_STATIC:
		entry += " (static)"
	if method.flags & METHOD_FLAG_VIRTUAL:
		entry += " (virtual)"
	_entries.append(entry)


func _add_signal(type: String, declared: Dictionary) -> void:
	_entries.append("%s.%s (signal)" % [type, _signature(declared)])


func _add_property(type: String, property: Dictionary, default: Variant) -> void:
	if property.usage & NO_PROPERTY or property.name.begins_with("_"):
		return
	var entry := "%s.%s" % [type, _typed(property)]
	if default != null:
		entry += " = " + _literal(default)
	_entries.append(entry + (" (stored)" if property.usage & PROPERTY_USAGE_STORAGE else ""))


func _signature(method: Dictionary) -> String:
	var arguments: Array = method.args.map(_typed)
	var first_optional: int = arguments.size() - method.default_args.size()
	for index: int in method.default_args.size():
		arguments[first_optional + index] += " = " + _literal(method.default_args[index])
	if method.flags & METHOD_FLAG_VARARG:
		arguments.append("...")
	return "%s(%s)" % [method.name, ", ".join(arguments)]


func _typed(info: Dictionary) -> String:
	return "%s: %s" % [info.name, _type_of(info, "Variant")]


func _type_of(info: Dictionary, untyped: String) -> String:
	if info["class_name"]:
		return info["class_name"]
	if info.type == TYPE_NIL:
		return "Variant" if info.usage & PROPERTY_USAGE_NIL_IS_VARIANT else untyped
	if info.hint in [PROPERTY_HINT_ARRAY_TYPE, PROPERTY_HINT_DICTIONARY_TYPE] and info.hint_string:
		return "%s[%s]" % [type_string(info.type), info.hint_string]
	return type_string(info.type)


func _literal(value: Variant) -> String:
	return value.get_class() if value is Object else var_to_str(value).replace("\n", "")

extends SceneTree
## Writes what the library declares as two files of JSON: print_declarations.gd -- FOLDER
## library.json is the library's own answer, and classes.json has its public classes from ClassDB.

const NO_PROPERTY := PROPERTY_USAGE_CATEGORY | PROPERTY_USAGE_GROUP | PROPERTY_USAGE_SUBGROUP

## By class, or by "Class.kind.name" for a member.
var _help: Dictionary[String, String] = {}


func _initialize() -> void:
	quit()
	var library: String = ClassDB.class_call_static(&"KitWorld2D", &"_get_declarations")
	for page: String in JSON.parse_string(library).help:
		_read_help(page)
	var extension := ConfigFile.new()
	extension.load("res://addons/ferrokit/ferrokit.gdextension")
	# The editor's tests require an icon of every class but the internal ones.
	var classes := Array(extension.get_section_keys("icons")).map(_class)
	var folder := OS.get_cmdline_user_args()[0]
	FileAccess.open(folder.path_join("library.json"), FileAccess.WRITE).store_string(library)
	var file := FileAccess.open(folder.path_join("classes.json"), FileAccess.WRITE)
	file.store_string(JSON.stringify(classes))


func _read_help(page: String) -> void:
	var parser := XMLParser.new()
	parser.open_buffer(page.to_utf8_buffer())
	var type := ""
	var key := ""
	while parser.read() == OK:
		if parser.get_node_type() == XMLParser.NODE_TEXT:
			_help[key] = _help.get(key, "") + parser.get_node_data() + "[br]"
		elif parser.get_node_type() == XMLParser.NODE_ELEMENT:
			var kind := parser.get_node_name()
			if kind == "class":
				type = parser.get_named_attribute_value("name")
				key = type
			elif kind in ["method", "member", "signal", "constant"]:
				key = "%s.%s.%s" % [type, kind, parser.get_named_attribute_value("name")]


func _class(type: String) -> Dictionary:
	var ancestors: Array[String] = [ClassDB.get_parent_class(type)]
	while ancestors[-1] != "Object":
		ancestors.append(ClassDB.get_parent_class(ancestors[-1]))
	var methods := ClassDB.class_get_method_list(type, true)
	var properties := ClassDB.class_get_property_list(type, true).filter(
		func(it: Dictionary) -> bool: return not it.usage & NO_PROPERTY
	)
	var constants := Array(ClassDB.class_get_integer_constant_list(type, true))
	return {
		"name": type,
		"doc": _help.get(type, ""),
		"ancestors": ancestors,
		"can_instantiate": ClassDB.can_instantiate(type),
		"constants": constants.map(_constant.bind(type)),
		"signals": ClassDB.class_get_signal_list(type, true).map(_method.bind(type, "signal")),
		"properties": properties.map(_property.bind(type, methods)),
		"methods": methods.map(_method.bind(type, "method")),
	}


func _constant(constant: String, type: String) -> Dictionary:
	return {
		"name": constant,
		"doc": _help.get("%s.constant.%s" % [type, constant], ""),
		"value": ClassDB.class_get_integer_constant(type, constant),
	}


func _property(property: Dictionary, type: String, methods: Array[Dictionary]) -> Dictionary:
	# Only the getter tells the type of an array's elements.
	var getter := ClassDB.class_get_property_getter(type, property.name)
	var index := methods.find_custom(func(it: Dictionary) -> bool: return it.name == getter)
	return {
		"name": property.name,
		"doc": _help.get("%s.member.%s" % [type, property.name], ""),
		"type": _type(methods[index]["return"] if index >= 0 else property, "Variant"),
		"is_writable": not ClassDB.class_get_property_setter(type, property.name).is_empty(),
	}


func _method(method: Dictionary, type: String, kind: String) -> Dictionary:
	var parameters: Array[Dictionary] = []
	for argument: Dictionary in method.args:
		var from_end: int = parameters.size() - method.args.size()
		parameters.append({"name": argument.name, "type": _type(argument, "Variant")})
		if -from_end <= method.default_args.size():
			parameters[-1].default = var_to_str(method.default_args[from_end])
	return {
		"name": method.name,
		"doc": _help.get("%s.%s.%s" % [type, kind, method.name], ""),
		"is_static": method.flags & METHOD_FLAG_STATIC != 0,
		"parameters": parameters,
		"returns": _type(method["return"], "void"),
	}


func _type(info: Dictionary, untyped: String) -> Dictionary:
	var type := type_string(info.type)
	if info["class_name"]:
		type = info["class_name"]
	elif info.type == TYPE_NIL:
		type = "Variant" if info.usage & PROPERTY_USAGE_NIL_IS_VARIANT else untyped
	elif info.hint == PROPERTY_HINT_ARRAY_TYPE and info.hint_string:
		type = "Array[%s]" % info.hint_string
	return {"name": type, "is_object": info.type == TYPE_OBJECT or ClassDB.class_exists(type)}

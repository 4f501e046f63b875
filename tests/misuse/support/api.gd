extends RefCounted
## Finds the public members of every Kit class, and calls them as typed or as untyped GDScript does.

const Api := preload("api.gd")
const CALLER := """
static func call_%d(object, given, before):
	var target: %s = object
%s	before.call()
	%starget.%s(%s)
"""

var members: Array[Member] = []
## The argument count of each signal, by "Class.signal".
var signals := {}

var _callers := GDScript.new()


class Member:
	enum Kind { METHOD, GETTER, SETTER }

	var owner: String
	var name: String
	var kind: Kind
	## Property infos.
	var parameters: Array
	## Makes the call with static types, for which the engine checks no argument.
	var typed: Callable

	func _init(of: String, member_name: String, member_kind := Kind.METHOD, infos := []):
		owner = of
		name = member_name
		kind = member_kind
		parameters = infos

	func _to_string() -> String:
		return "%s.%s%s" % [owner, name, ["", " (get)", " (set)"][kind]]

	## Runs `before` once the arguments are in their variables.
	func invoke(target: Object, arguments: Array, before: Callable, with_types: bool):
		if with_types and typed.is_valid() and _fits(arguments):
			return typed.call(target, arguments, before)
		before.call()
		if kind == Kind.METHOD:
			return target.callv(name, arguments)
		if kind == Kind.SETTER:
			target.set(name, arguments[0])
		return target.get(name)

	func _fits(arguments: Array) -> bool:
		for i in parameters.size():
			var value = arguments[i]
			if parameters[i].class_name and parameters[i].type != TYPE_INT:
				if (
					typeof(value) != TYPE_NIL
					and (
						Api.is_native_class(value) or not Api.is_a(value, parameters[i].class_name)
					)
				):
					return false
			elif parameters[i].type not in [TYPE_NIL, typeof(value)]:
				return false
		return true


func _init():
	var classes := Array(ClassDB.get_class_list()).filter(func(it): return it.begins_with("Kit"))
	classes.sort()
	var source := ""
	var typed := {}
	for owner in classes:
		for method in ClassDB.class_get_method_list(owner, true):
			if not method.name.begins_with("_"):
				source += _caller(members.size(), owner, method)
				typed[members.size()] = "call_%d" % members.size()
				members.append(Member.new(owner, method.name, Member.Kind.METHOD, method.args))
		_add_properties(owner, ClassDB.class_get_property_list(owner, true))
		for declared in ClassDB.class_get_signal_list(owner, true):
			signals["%s.%s" % [owner, declared.name]] = declared.args.size()
	for global in ProjectSettings.get_global_class_list():
		if global.class.begins_with("Kit") and global.language == "GDScript":
			_add_properties(global.class, load(global.path).get_script_property_list())
	_add_lifetime_methods()

	_callers.source_code = source
	_callers.reload()
	for index in typed:
		members[index].typed = Callable(_callers, typed[index])


## Whether a value is a live object of an engine class or of a script with this class_name.
static func is_a(value, type: String) -> bool:
	if not is_instance_valid(value):
		return false
	var script: Script = value.get_script()
	return value.is_class(type) or (script != null and script.get_global_name() == type)


## Whether a value is a class such as `Node`, on which no method of an object can be called.
static func is_native_class(value) -> bool:
	return is_instance_valid(value) and str(value).begins_with("<GDScriptNativeClass")


func _add_properties(owner: String, properties: Array):
	var headings := PROPERTY_USAGE_GROUP | PROPERTY_USAGE_SUBGROUP | PROPERTY_USAGE_CATEGORY
	for property in properties:
		if not property.name.begins_with("_") and not property.usage & headings:
			members.append(Member.new(owner, property.name, Member.Kind.GETTER))
			members.append(Member.new(owner, property.name, Member.Kind.SETTER, [property]))


## The inherited methods that reach the code of a Kit class.
func _add_lifetime_methods():
	var owners := {}
	for member in members:
		owners[member.owner] = true
	for owner in owners:
		var names := ["to_string", "get_property_list"]
		if ClassDB.class_exists(owner) and ClassDB.is_parent_class(owner, "Node"):
			names += ["duplicate", "queue_free", "free"]
		elif ClassDB.class_exists(owner) and ClassDB.is_parent_class(owner, "Resource"):
			names += ["duplicate", "duplicate_deep"]
		for name in names:
			members.append(Member.new(owner, name))


func _caller(index: int, owner: String, method: Dictionary) -> String:
	var variables := ""
	var names := []
	for i in method.args.size():
		names.append("argument_%d" % i)
		variables += "\tvar %s: %s = given[%d]\n" % [names[i], _type_name(method.args[i]), i]
	var result: Dictionary = method["return"]
	var returns: bool = result.type != TYPE_NIL or result.usage & PROPERTY_USAGE_NIL_IS_VARIANT
	var start := "return " if returns else ""
	return CALLER % [index, owner, variables, start, method.name, ", ".join(names)]


func _type_name(parameter: Dictionary) -> String:
	if parameter.class_name and parameter.type != TYPE_INT:
		return parameter.class_name
	return "Variant" if parameter.type == TYPE_NIL else type_string(parameter.type)

## Reads and changes nodes through the engine's own property lists, as an oracle for the pool.

## Changing these moves work to other threads or takes long, or the engine cannot change them back.
const UNTOUCHED := [
	"process_thread_", "script", "amount", "size", "seed", "resource_", "own_world", "bone2d_index"
]


## All that a script can read of a node, by name.
static func describe(object: Object) -> Dictionary:
	var state := {}
	for info in object.get_property_list():
		var wanted := PROPERTY_USAGE_STORAGE | PROPERTY_USAGE_SCRIPT_VARIABLE
		if info.usage & wanted and info.name not in ["script", "seed", "team"]:
			state[info.name] = _plain(object.get(info.name))
	for info in object.get_signal_list():
		var list := object.get_signal_connection_list(info.name)
		var from_scripts := list.filter(func(it): return _is_scripts(it.callable))
		if from_scripts:
			state["handlers of " + info.name] = from_scripts.size()
	if object is Node:
		var groups: Array = object.get_groups().map(func(group): return String(group))
		groups.sort()
		state.groups = groups.filter(func(group): return not group.begins_with("_"))
		state.processing = [object.is_processing(), object.is_physics_processing()]
		state.children = object.get_child_count()
	return state


## The properties that [method other_value] can change.
static func changeable(object: Object) -> Array:
	var is_changeable := func(info):
		var is_listed: bool = info.usage & (PROPERTY_USAGE_STORAGE | PROPERTY_USAGE_CHECKABLE)
		return (
			is_listed
			and not UNTOUCHED.any(func(part): return part in info.name)
			and other_value(object, info) != null
		)
	return object.get_property_list().filter(is_changeable)


static func other_value(object: Object, info: Dictionary) -> Variant:
	var value = object.get(info.name)
	var others := {
		TYPE_BOOL: not value,
		TYPE_INT: 2 if str(value) == "1" else 1,
		TYPE_FLOAT: 0.25 if str(value) == "0.5" else 0.5,
		TYPE_STRING: "other",
		TYPE_COLOR: Color.ORANGE,
		TYPE_VECTOR2: Vector2(3, 3),
		TYPE_VECTOR3: Vector3(3, 3, 3),
		TYPE_TRANSFORM3D: Transform3D(Basis(), Vector3.ONE),
		TYPE_PACKED_VECTOR2_ARRAY: PackedVector2Array([Vector2.ZERO, Vector2.RIGHT, Vector2.ONE]),
	}
	return others.get(info.type)


## The entries in which two descriptions differ.
static func differences(actual: Dictionary, expected: Dictionary) -> Array:
	var found := []
	for key in actual.merged(expected):
		if str(actual.get(key)) != str(expected.get(key)):
			found.append("%s is %s, not %s" % [key, actual.get(key), expected.get(key)])
	return found


static func _is_scripts(callable: Callable) -> bool:
	return not callable.is_custom() or "::_on" in str(callable) or "lambda" in str(callable)


static func _plain(value) -> Variant:
	if value is Array:
		return value.map(_plain)
	if value is Dictionary:
		return _plain(value.keys() + value.values())
	if value is Resource and not value.resource_local_to_scene or value is Node:
		return value.get_class()
	if value is Object:
		return describe(value)
	return "%.3v" % value if value is Vector2 else str(value)

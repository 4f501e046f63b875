extends RefCounted
## Arguments for a parameter: those that a game would pass, and those that it should not.

const Api := preload("api.gd")
const Hooks := preload("hooks.gd")
const Stage := preload("stage.gd")

const NUMERIC_TYPES := [TYPE_BOOL, TYPE_INT, TYPE_FLOAT, TYPE_VECTOR2, TYPE_PACKED_VECTOR2_ARRAY]
const INTS := [0, -1, 3, 300, 1 << 31, 1 << 32, -(1 << 31), 0x7fffffffffffffff, 1 << 63]
const FLOATS := [0.0, -1.0, 1e-30, 1e-3, 1e3, 1e6, 1e9, 1e18, 3e38, -3e38, 1e300, INF, -INF, NAN]

## Stands for a node that is freed once it is in the variable that is passed.
var doomed := Object.new()

var _dice: RandomNumberGenerator
var _freed: Variant
var _texts := ["", " ", "a/b", "a::b", ":", "%s", "存档", "x".repeat(5000), "uid://none"]
var _cycle := []


func _init(dice: RandomNumberGenerator):
	_dice = dice
	_freed = Node.new()
	_freed.free()
	_cycle.append(_cycle)
	# Anything may be written to a path, so none leads out of user://.
	_texts += [Stage.FOLDER, Stage.FOLDER + "none.tscn", Stage.FOLDER + "none/none.json"]


func _notification(what: int):
	if what == NOTIFICATION_PREDELETE:
		_cycle.clear()
		doomed.free()


func pick(choices: Array):
	return choices[_dice.randi() % choices.size()]


func shuffled(items: Array) -> Array:
	var result := items.duplicate()
	for i in result.size():
		var other := _dice.randi_range(i, result.size() - 1)
		var item = result[i]
		result[i] = result[other]
		result[other] = item
	return result


## A value with which the call can get past its checks.
func sound(parameter: Dictionary, stage: Stage):
	var choices := _sound_by_name(parameter, stage)
	if choices.is_empty() and parameter.class_name and parameter.type != TYPE_INT:
		choices = stage.live.filter(Api.is_a.bind(parameter.class_name))
	if choices.is_empty():
		choices = _sound_by_type(parameter.type, stage)
	return pick(choices)


## An extreme of a numeric parameter, and a sound value for any other.
func extreme(parameter: Dictionary, stage: Stage):
	if parameter.type in NUMERIC_TYPES:
		return pick(_extremes(parameter.type, stage))
	return sound(parameter, stage)


## The extremes of the parameter's own type, and some values of other types.
func odd(parameter: Dictionary, target: Object, stage: Stage) -> Array:
	var values := [null, doomed]
	if parameter.name == "values":
		values += _columns(target.count())
	elif parameter.type != TYPE_NIL:
		values += _extremes(parameter.type, stage)
	if parameter.type == TYPE_OBJECT:
		values += stage.stale.filter(Api.is_a.bind(parameter.class_name)).slice(-6)
	for i in 12 if parameter.type == TYPE_NIL else 2:
		values.append(pick(_extremes(_dice.randi_range(TYPE_BOOL, TYPE_MAX - 1), stage)))
	if parameter.type == TYPE_NIL:
		return values + _extremes(TYPE_OBJECT, stage) + [pick(_extremes(TYPE_ARRAY, stage))]
	# godot-rust refuses a class for a typed parameter, but panics while it words the error.
	return values.filter(func(value): return not Api.is_native_class(value))


func _sound_by_name(parameter: Dictionary, stage: Stage) -> Array:
	var choices := []
	match String(parameter.name):
		"type", "component_or_type":
			choices = [KitTransform2D, KitRigidBody2D, KitCollider2D, Hooks.Part, Hooks.Behaviour]
		"types":
			choices = [[KitRigidBody2D], [Hooks.Part]]
		"field":
			choices = [&"position", &"scale", &"rotation", &"linear_velocity", &"mass", &"points"]
		"components", "template", "collider":
			var shape = pick([KitBoxCollider2D, KitCircleCollider2D, KitPolygonCollider2D]).new()
			choices = [[KitRigidBody2D.new(), shape]] if parameter.type == TYPE_ARRAY else [shape]
		"positions", "position":
			choices = [[Vector2.ZERO] if parameter.name == "positions" else Vector2.ONE]
		"node":
			choices = stage.live.filter(
				func(it): return is_instance_valid(it) and it is Hooks.Pooled
			)
		"root":
			choices = [stage.level]
		"owner", "container":
			choices = [stage]
		"slot":
			choices = ["a"]
		"path", "scene_path":
			choices = [Stage.NEXT_SCENE, Stage.FOLDER + "world.yaml"]
		"paths":
			choices = [[Stage.NEXT_SCENE]]
		"cutscene":
			choices = ["res://addons/ferrokit/loading/loading_screen.tscn"]
		"bus":
			choices = [&"Master"]
		"script":
			choices = [Hooks.Saved]
		"callables":
			choices = [[stage.callables.child]]
		"data":
			choices = [{"nodes": {}}, {"ferrokit_scene": 1, "entities": [{}]}]
	return choices


func _sound_by_type(type: int, stage: Stage) -> Array:
	var choices := {
		TYPE_BOOL: [false, true],
		TYPE_INT: [0, 1, 1, 2],
		TYPE_FLOAT: [0.02, 1.0],
		TYPE_VECTOR2: [Vector2(0, -40), Vector2(3, 20)],
		TYPE_CALLABLE: [stage.callables.tick, stage.callables.run],
		TYPE_SIGNAL: [stage.get_tree().process_frame],
	}
	return choices.get(type, [_empty(type)])


func _empty(type: int):
	return null if type in [TYPE_NIL, TYPE_OBJECT] else type_convert(null, type)


func _extremes(type: int, stage: Stage) -> Array:
	var values := [_empty(type)]
	match type:
		TYPE_BOOL:
			values = [false, true]
		TYPE_INT:
			values = INTS
		TYPE_FLOAT:
			values = FLOATS
		TYPE_STRING, TYPE_STRING_NAME:
			values = _texts.map(func(text): return type_convert(text, type))
		TYPE_VECTOR2:
			values = FLOATS.map(func(number): return Vector2(number, pick([number, 1.0])))
		TYPE_VECTOR3:
			values = FLOATS.map(func(number): return Vector3.ONE * number)
		TYPE_COLOR:
			values = FLOATS.map(func(number): return Color(number, 0, 0, number))
		TYPE_OBJECT:
			values = _objects(stage)
		TYPE_CALLABLE:
			var gone := Node.new()
			values += [gone.get_name, stage.callables.tick.bind(1, 2), Callable(stage, "none")]
			gone.free()
		TYPE_SIGNAL:
			var gone := Node.new()
			values += [gone.ready, Signal(stage, "none")]
			gone.free()
		TYPE_ARRAY:
			values += [[null], [_freed], [NAN], [[]], [Callable()], [Vector2.INF], _cycle]
			values += _objects(stage).map(func(object): return [object, object])
			values.append(
				Array(
					[null, pick(stage.stale.filter(Api.is_a.bind("Resource")))],
					TYPE_OBJECT,
					"Resource",
					null
				)
			)
		TYPE_DICTIONARY:
			values += [{null: null}, {1: _freed}, {"position": NAN}, {"a": _cycle}, {"none": 1}]
		TYPE_PACKED_BYTE_ARRAY:
			values.append(PackedByteArray(range(300)))
		TYPE_PACKED_STRING_ARRAY:
			values += _texts.map(func(text): return PackedStringArray([text]))
		TYPE_PACKED_VECTOR2_ARRAY:
			values.append(PackedVector2Array([Vector2.ONE, Vector2.ONE, Vector2.ONE]))
			for far in FLOATS:
				values.append(PackedVector2Array([Vector2.ZERO, Vector2(far, 0), Vector2(0, far)]))
	return values


func _objects(stage: Stage) -> Array:
	var classes := [Node, KitEntity, KitWorld2D, KitJoint2D, Hooks, Hooks.Pooled, GDScript.new()]
	var blanks := [RefCounted.new(), Resource.new(), PackedScene.new(), AudioStreamWAV.new()]
	var objects := [stage, pick(classes), pick(blanks), pick(stage.live), pick(stage.stale)]
	return objects.filter(func(object): return is_instance_valid(object))


## What KitQuery.write takes for this many rows.
func _columns(rows: int) -> Array:
	var columns := []
	for number in FLOATS:
		for column in [PackedFloat32Array([number]), PackedVector2Array([Vector2.ONE * number])]:
			var first = column[0]
			column.resize(rows)
			column.fill(first)
			columns.append(column)
	return columns

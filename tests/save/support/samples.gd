extends RefCounted
## Data for the tests of exact values.

const Item := preload("item.gd")
const STRINGS := [
	"",
	" ",
	"null",
	"true",
	"no",
	"~",
	"1",
	"1.5",
	"0x1f",
	".inf",
	"a: b",
	"- x",
	"# y",
	"a #b",
	"<<",
	"$",
	"$$",
	"$class",
	"$Vector2",
	"&a",
	"#12",
	"#012",
	"'\"\\",
	"a\nb\r\n\tc",
	"存档 🎮",
	"---",
	"\u0001\u007f\u0085\u2028",
	"\ufeffmark",
	"trailing ",
	"{a}",
	"[1]",
	"*a",
	"!b",
	"%c",
	"? d",
]

var _random := RandomNumberGenerator.new()


func _init(random_seed: int):
	_random.seed = random_seed


## The data in the files under fixtures/. Those are kept for good, so this never changes.
static func every_type() -> Dictionary:
	var item := Item.new("sword")
	item.parts = [1, 2]
	var basis := Basis(Vector3(1, 2, 3), Vector3(4, 5, 6), Vector3(7, 8, 9))
	var column := Vector4(1, 2, 3, 4)
	var typed: Dictionary[String, Vector2] = {"home": Vector2(1, 2)}
	return {
		"scalars": [null, true, -7, 0.1, INF, -INF, '存档 "1"\n', &"name", ^"../Node:position:x"],
		"vectors": [Vector2(0.1, 2), Vector3(1, 2, 3), column, Color(0.2, 0.4, 0.6, 1)],
		"integers": [Vector2i(1, -2), Vector3i(1, 2, 3), Vector4i(1, 2, 3, 4), Rect2i(1, 2, 3, 4)],
		"shapes": [Rect2(1, 2, 3, 4), AABB(Vector3.ONE, Vector3.UP), Plane(1, 2, 3, 4)],
		"turns": [Quaternion(1, 2, 3, 4), Transform2D(Vector2(1, 2), Vector2(3, 4), Vector2(5, 6))],
		"matrices":
		[basis, Transform3D(basis, Vector3.UP), Projection(column, -column, column, column)],
		"packed":
		[
			PackedByteArray([0, 255]),
			PackedInt32Array([1, -2]),
			PackedInt64Array([1 << 60]),
			PackedFloat32Array([0.1, INF]),
			PackedFloat64Array([0.1]),
			PackedStringArray(["a", ""]),
			PackedVector2Array([Vector2(1, 2)]),
			PackedVector3Array([Vector3(1, 2, 3)]),
			PackedVector4Array([column]),
			PackedColorArray([Color.RED]),
		],
		"keys": [{1: "int", "1": "text", &"n": "name", "$x": "dollar"}, {Vector2i(1, 2): true}],
		"typed": [Array([1, 2], TYPE_INT, "", null), typed],
		"objects": [item, load("res://save/support/palette.tres")],
	}


func any(depth: int):
	match _random.randi_range(0, 11 if depth > 0 else 5):
		0, 1, 2, 3:
			var bits := _bits(8)
			var numbers := [bits.decode_s64(0), bits.decode_s8(0), bits.decode_double(0)]
			return ([null, true, false, _text(), StringName(_text())] + numbers)[_pick(8)]
		4, 5:
			return _numbers()
		6, 7:
			return range(_pick(5)).map(func(_index): return any(depth - 1))
		8:
			var first = any(depth - 1)
			var type := TYPE_INT if first == null or first is Object else typeof(first)
			return Array([first] if typeof(first) == type else [], type, "", null)
		9:
			var item := Item.new(_text())
			item.any = any(depth - 1)
			return item
	var dictionary := {}
	for i in _pick(5):
		dictionary[[_text(), StringName(_text()), _pick(9), any(0)][_pick(4)]] = any(depth - 1)
	return dictionary


## A vector, a matrix or a packed array of random bits, NaNs among them.
func _numbers():
	var sizes := {5: 2, 6: 2, 7: 4, 8: 4, 9: 3, 10: 3, 11: 6, 12: 4, 13: 4, 14: 4, 15: 4, 16: 6}
	sizes.merge({17: 9, 18: 12, 19: 16, 20: 4})
	if _pick(3) > 0:
		var type: int = sizes.keys()[_pick(sizes.size())]
		return bytes_to_var(PackedInt32Array([type]).to_byte_array() + _bits(sizes[type] * 4))
	var bytes := _bits(48 * _pick(3))
	var kinds := ["int32", "int64", "float32", "float64", "vector2", "vector3", "vector4", "color"]
	return Callable.create(bytes, "to_%s_array" % kinds[_pick(kinds.size())]).call()


func _text() -> String:
	return (
		STRINGS[_pick(STRINGS.size())] + (STRINGS[_pick(STRINGS.size())] if _pick(3) == 0 else "")
	)


func _bits(count: int) -> PackedByteArray:
	return PackedByteArray(range(count).map(func(_index): return _pick(256)))


func _pick(count: int) -> int:
	return _random.randi_range(0, count - 1)

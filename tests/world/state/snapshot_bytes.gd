extends RefCounted
## Takes a snapshot's bytes apart, so that a test can change them and give them a new hash.

const PRIMES := [
	-7046029288634856825,
	-4417276706812531889,
	1609587929392839161,
	-8796714831421723037,
	2870177450012600261,
]

var header: PackedByteArray
var body: PackedByteArray


func _init(bytes: PackedByteArray):
	header = bytes.slice(0, bytes.find(0) + 1)
	body = bytes.slice(header.size() + 8)


func with_body(other: PackedByteArray) -> PackedByteArray:
	return header + PackedInt64Array([_xxhash64(other)]).to_byte_array() + other


## The start and end of each part that holds Godot's values: a MessagePack list after its length.
func godot_parts() -> Array[Vector2i]:
	var parts: Array[Vector2i] = []
	var at := 2
	while at < body.size():
		var length := body[at - 1]
		if body[at - 2] >= 0x80 and _end_of(at) - at >= 0x80:
			length = (body[at - 2] & 0x7F) | body[at - 1] << 7
		if body[at] in [0x91, 0x92, 0x94] and length > 8 and _end_of(at) == at + length:
			parts.append(Vector2i(at, at + length))
			at += length
		at += 1
	return parts


## Where the MessagePack value at a place ends, or -1 for one that no such part has.
func _end_of(start: int) -> int:
	var at := start
	var values := 1
	while values > 0 and at >= 0 and at + 2 < body.size():
		var code := body[at]
		var count := body[at + 1] << 8 | body[at + 2]
		values += {0xDC: count}.get(code, code & 0x0F if code >> 4 == 9 else 0) - 1
		var sizes := {0xC0: 0, 0xC4: 1 + body[at + 1], 0xC5: 2 + count, 0xC7: 2 + body[at + 1]}
		sizes.merge({0xCC: 1, 0xCD: 2, 0xCE: 4, 0xCF: 8, 0xD3: 8, 0xD8: 17, 0xDC: 2})
		sizes[0xD9] = 1 + body[at + 1]
		if code < 0x80 or code >> 4 == 9:
			at += 1
		elif code >> 5 == 5:
			at += 1 + (code & 0x1F)
		else:
			at = at + 1 + sizes[code] if code in sizes else -1
	return at if values == 0 else -1


static func _xxhash64(bytes: PackedByteArray) -> int:
	var at := 0
	var sum: int = PRIMES[4]
	if bytes.size() >= 32:
		var lanes := [PRIMES[0] + PRIMES[1], PRIMES[1], 0, -PRIMES[0]]
		while at + 32 <= bytes.size():
			for lane in 4:
				lanes[lane] = _round(lanes[lane], bytes.decode_s64(at))
				at += 8
		sum = _turn(lanes[0], 1) + _turn(lanes[1], 7) + _turn(lanes[2], 12) + _turn(lanes[3], 18)
		for lane in lanes:
			sum = (sum ^ _round(0, lane)) * PRIMES[0] + PRIMES[3]
	sum += bytes.size()
	while at + 8 <= bytes.size():
		sum = _turn(sum ^ _round(0, bytes.decode_s64(at)), 27) * PRIMES[0] + PRIMES[3]
		at += 8
	if at + 4 <= bytes.size():
		sum = _turn(sum ^ bytes.decode_u32(at) * PRIMES[0], 23) * PRIMES[1] + PRIMES[2]
		at += 4
	for byte in bytes.slice(at):
		sum = _turn(sum ^ byte * PRIMES[4], 11) * PRIMES[0]
	sum = (sum ^ _shift(sum, 33)) * PRIMES[1]
	sum = (sum ^ _shift(sum, 29)) * PRIMES[2]
	return sum ^ _shift(sum, 32)


static func _round(lane: int, input: int) -> int:
	return _turn(lane + input * PRIMES[1], 31) * PRIMES[0]


## Godot shifts no negative number, so these two take the sign off first.
static func _turn(number: int, bits: int) -> int:
	return number * (1 << bits) | _shift(number, 64 - bits)


static func _shift(number: int, bits: int) -> int:
	return (number & 0x7FFFFFFFFFFFFFFF) >> bits | int(number < 0) << (63 - bits)

extends RefCounted
## One of each kind of script that Ferrokit calls. Each tells the listener where it is.

const Hooks := preload("hooks.gd")

const PLACES := [
	"_on_create",
	"_on_update",
	"_on_destroy",
	"_on_collision_started",
	"_on_collision_ended",
	"_on_snapshot_restored",
	"input_source",
	"once",
	"on_confirmed",
	"entity timer",
	"system",
	"component constructor",
	"component getter",
	"component setter",
	"component destructor",
	"coroutine start",
	"coroutine resume",
	"coroutine child",
	"coroutine condition",
	"coroutine timer",
	"pooled _ready",
	"pooled _exit_tree",
	"pooled destructor",
	"child_entered_tree",
	"_on_pool_acquire",
	"_on_pool_release",
	"pooled setter",
	"_serialize",
	"_deserialize",
	"_encrypt",
	"_decrypt",
	"_read",
	"_write",
	"_delete",
	"_list",
	"migration",
	"saved constructor",
	"saved getter",
	"to_data",
	"from_data",
	"on_missing",
	"importer",
]

## Gets the place, and the objects that the callback has at hand.
static var listener: Callable


class Behaviour:
	extends KitBehaviour

	func _on_create():
		entity.every(0.01, ring)
		Hooks.reach("_on_create", [self])

	func ring():
		Hooks.reach("entity timer", [self])

	func _on_update(_delta):
		Hooks.reach("_on_update", [self])

	func _on_destroy():
		Hooks.reach("_on_destroy", [self])

	func _on_collision_started(contact):
		Hooks.reach("_on_collision_started", [self, contact])

	func _on_collision_ended(contact):
		Hooks.reach("_on_collision_ended", [self, contact])


class Player:
	extends KitBehaviour

	func _on_update(_delta):
		var rollback := KitRollback.of(world)
		if rollback:
			rollback.once(Hooks.reach.bind("once", [self, rollback]))
		if is_instance_valid(rollback):
			rollback.on_confirmed(Hooks.reach.bind("on_confirmed", [self, rollback]))

	func _on_snapshot_restored():
		Hooks.reach("_on_snapshot_restored", [self])


class Data:
	extends KitData

	@export var points := 1.0
	@export var texture: Texture2D
	var target: KitEntity


class Part:
	extends KitComponent

	@export var points := 1.0:
		get:
			Hooks.reach("component getter", [self])
			return points
		set(value):
			points = value
			Hooks.reach("component setter", [self])
	@export_storage var friend: KitEntity

	func _init():
		Hooks.reach("component constructor", [self])

	func _notification(what):
		if what == NOTIFICATION_PREDELETE:
			Hooks.reach("component destructor")


class System:
	extends KitSystem

	func _on_update(_delta):
		Hooks.reach("system")


class Pooled:
	extends Node2D

	var uses := 0:
		set(value):
			uses = value
			Hooks.reach("pooled setter", [self])

	func _ready():
		Hooks.reach("pooled _ready", [self])

	func _exit_tree():
		Hooks.reach("pooled _exit_tree")

	func _notification(what):
		if what == NOTIFICATION_PREDELETE:
			Hooks.reach("pooled destructor")

	func _on_pool_acquire():
		Hooks.reach("_on_pool_acquire", [self])

	func _on_pool_release():
		Hooks.reach("_on_pool_release", [self])


class Serializer:
	extends KitSaveSerializer

	func _serialize(_data):
		Hooks.reach("_serialize")
		return PackedByteArray([1])

	func _deserialize(_bytes):
		Hooks.reach("_deserialize")
		return 1


class Cipher:
	extends KitSaveEncryption

	func _encrypt(bytes):
		Hooks.reach("_encrypt")
		return bytes

	func _decrypt(bytes):
		Hooks.reach("_decrypt")
		return bytes


## The listener belongs to the main thread.
class Storage:
	extends KitSaveStorage

	var files := {}

	func _read(name):
		_reach("_read")
		return files.get(name)

	func _write(name, bytes):
		_reach("_write")
		return files.set(name, bytes)

	func _delete(name):
		_reach("_delete")
		return files.erase(name)

	func _list():
		_reach("_list")
		return files.keys()

	func _reach(place: String):
		if Thread.is_main_thread():
			Hooks.reach(place)


class Saved:
	extends RefCounted

	var count := 0:
		get:
			Hooks.reach("saved getter")
			return count

	func _init():
		Hooks.reach("saved constructor")


## The code of coroutines. What a stopped one holds is dropped with this object.
class Routines:
	extends Node

	func run(co: KitCoroutine):
		Hooks.reach("coroutine start", [co])
		await co.next_frame()
		Hooks.reach("coroutine resume", [co])
		await co.all([child, child])
		await co.until(condition)

	func child(co: KitCoroutine):
		await co.next_frame()
		Hooks.reach("coroutine child", [co])

	func condition() -> bool:
		Hooks.reach("coroutine condition")
		return true

	func tick():
		Hooks.reach("coroutine timer")

	func read_input():
		Hooks.reach("input_source")
		return 1

	func migrate(data):
		Hooks.reach("migration")
		return data

	func curve_to_data(_curve):
		Hooks.reach("to_data")
		return 1

	func curve_from_data(_data):
		Hooks.reach("from_data")
		return Curve.new()

	func on_missing(missing):
		Hooks.reach("on_missing", [missing])
		missing.remove()

	func import(bytes):
		Hooks.reach("importer")
		return KitImport.config_file(bytes)


static func reach(place: String, at_hand := []):
	if listener.is_valid():
		listener.call(place, at_hand)

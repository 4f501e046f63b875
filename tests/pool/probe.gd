extends Node
## A pooled node with variables of every sort, which logs its callbacks.

signal hit

static var calls := []
static var registry := []
static var on_ready := Callable()
static var on_acquire := Callable()
static var on_release := Callable()
static var on_exit := Callable()

@export var damage := 1
var speed := 2.5
var targets: Array[int] = [1]
var nested := {"list": [1, 2]}
var bytes := PackedByteArray([7])
var shared := registry
var anything = null
var ticks := 0
var hits := 0
var last_interpolation_reset := []

@onready var first_child := get_child(0) if get_child_count() else null


static func forget():
	calls.clear()
	registry.clear()
	on_ready = Callable()
	on_acquire = Callable()
	on_release = Callable()
	on_exit = Callable()


func _ready():
	speed = 4.0
	hit.connect(count_hit)
	_log("ready", on_ready)


func _exit_tree():
	if on_exit:
		on_exit.call(self)


func _process(_delta):
	ticks += 1


func _notification(what):
	if what == NOTIFICATION_RESET_PHYSICS_INTERPOLATION:
		last_interpolation_reset = [get("position"), get("visible")]


func count_hit():
	hits += 1


func start_counting() -> KitCoroutine:
	return Coroutines.start(self, _count_frames)


func wait_for_tween():
	var tween := create_tween()
	tween.tween_interval(9.0)
	await tween.finished


func wait_for_hit():
	var local := RefCounted.new()
	await hit
	anything = local


func _count_frames(co: KitCoroutine):
	while true:
		await co.next_frame()
		hits += 1


func _on_pool_acquire():
	_log("acquire", on_acquire)


func _on_pool_release():
	_log("release", on_release)


func _log(what: String, then: Callable):
	calls.append("%s %s" % [what, name.get_slice("~", 0)])
	if then:
		then.call(self)

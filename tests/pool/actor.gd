extends Node
## A node of the random scenes. It has state of every sort, and notes all that it hears and hits.

signal poked

const Stats := preload("stats.gd")

static var events: Stats
static var notes := []

@export var level := 1
var use := -1
var age := 0
var stats := Stats.new()
var team := events
var bag := {"coins": [1, 2], "stats": stats}
var trail := PackedVector2Array([Vector2.ONE])
var shield := 2:
	set(value):
		shield = value
		poked.emit()


func _ready():
	events.changed_by.connect(_on_event)
	stats.changed_by.connect(note)
	poked.connect(note.bind("poked"))
	for signal_name in ["timeout", "finished", "animation_finished", "body_entered"]:
		if has_signal(signal_name):
			connect(signal_name, _on_own_signal.bind(signal_name))


func _physics_process(_delta):
	age += 1
	if has_method("is_colliding") and call("is_colliding"):
		note("sees the floor")
	if is_class("CharacterBody2D"):
		note("on floor %s" % call("is_on_floor"))
		set("velocity", get("velocity") + Vector2(0, 300))
		call("move_and_slide")


func note(what):
	notes.append("use %d, age %d: %s" % [use, age, what])


func _on_event(amount: int):
	stats.hurt(amount)


func _on_own_signal(...arguments):
	if not arguments[0] is Node or arguments[0].name == &"Floor":
		note(arguments[-1])

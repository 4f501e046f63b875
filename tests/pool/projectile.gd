extends CollisionObject2D
## Moves, counts and signals, so that whatever a reuse leaves behind shows in a trace.

signal noted(what: String)

var direction := Vector2.ZERO
var age := 0
var touched := []


func _ready():
	$Timer.timeout.connect(_note.bind("timeout"))
	$Player.animation_finished.connect(_note)
	$Sensor.body_entered.connect(_touch)
	if has_signal("body_entered"):
		connect("body_entered", _touch)


func _physics_process(delta):
	age += 1
	if is_class("CharacterBody2D"):
		set("velocity", get("velocity") + direction * delta * 4)
		call("move_and_slide")
	elif is_class("RigidBody2D"):
		if age == 1:
			call("apply_central_impulse", direction)
	else:
		position += direction * delta


func _touch(body: Node):
	if body != self:
		touched.append(body.name)
		modulate.a *= 0.5
		_note("touched %s" % [touched])


func _note(what):
	noted.emit("%s at age %d" % [what, age])

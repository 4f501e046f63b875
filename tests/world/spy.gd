extends KitBehaviour
## Passes each of its callbacks on to a test, as listener.call(what, behaviour, argument).

@export var updates := 0

var listener := func(_what, _behaviour, _argument): pass


func _on_create():
	listener.call("create", self, null)


func _on_update(delta):
	updates += 1
	listener.call("update", self, delta)


func _on_destroy():
	listener.call("destroy", self, null)


func _on_collision_started(contact):
	listener.call("started", self, contact)


func _on_collision_ended(contact):
	listener.call("ended", self, contact)

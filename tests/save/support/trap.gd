extends RefCounted
## Tests check that no file gets this script loaded.


static func _static_init():
	Engine.set_meta("trap_sprung", true)

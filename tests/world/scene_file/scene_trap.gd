class_name SceneTrap
extends RefCounted
## No component, so no scene file may get it loaded.


static func _static_init():
	Engine.set_meta("scene_trap_sprung", true)

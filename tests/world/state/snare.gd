extends KitComponent
## It has no class_name and no test loads it, so no bytes may get it loaded.


static func _static_init():
	Engine.set_meta("snare_sprung", true)

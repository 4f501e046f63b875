class_name StateItem
extends RefCounted
## An object that components share, and that may hold others in a circle.

## So that a test can break the circles.
static var all := []

var charge := 0
var other: StateItem
var finder: KitEntity
var on_use := func(): return "default"


func _init():
	all.append(self)


static func release_all():
	# A load that is given up takes the scripts off its objects.
	for item in all.filter(func(it): return it.get_script() != null):
		item.other = null
		item.on_use = Callable()
	all.clear()

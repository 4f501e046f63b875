extends Path2D
## The mites that flock behind the title. One starts on each point of this curve.

@export var world: KitWorld2D
@export var mite: KitPrefab
## Replaces the steering of the prefab.
@export var flocking: KitSteering2D


func _ready() -> void:
	world.spawn_batch([mite, flocking], curve.get_baked_points())

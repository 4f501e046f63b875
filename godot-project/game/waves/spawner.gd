class_name Spawner
extends Node
## Puts a wave's mites and barrels into the world.

@export var world: KitWorld2D
@export var hero: Hero
@export var barrel: KitPrefab
## Mites come out of its children.
@export var vents: Node2D
## A barrel belongs on each of its children.
@export var barrel_spots: Node2D

@onready var mites: KitQuery = world.query([Mite])


## Spawns mites on one spot. They make room for each other by themselves.
static func spawn_heap(into: KitWorld2D, mite: KitPrefab, count: int, at: Vector2) -> KitQuery:
	var places := PackedVector2Array()
	places.resize(count)
	places.fill(at)
	return into.spawn_batch([mite], places)


func send_swarm(wave: Wave, index: int, random: RandomNumberGenerator) -> void:
	var vent: Node2D = vents.get_child(wave.vents[index % wave.vents.size()])
	for prefab: KitPrefab in wave.mites:
		var swarm := spawn_heap(world, prefab, wave.share(prefab, index), vent.position)
		var pace := random.randf_range(0.85, 1.15)
		swarm.fill(KitSteering2D, &"speed_scale", pace)
		swarm.fill(KitSprite2D, &"speed_scale", pace)
		swarm.fill(KitSteering2D, &"target", hero.entity)
		swarm.where(Mite, &"flies", true).fill(KitSteering2D, &"target", hero.beacon.entity)


func restock_barrels() -> void:
	for spot: Node2D in barrel_spots.get_children():
		if not world.nearest(spot.position, 60.0, Layers.PROPS):
			world.spawn([barrel], spot.position)

class_name Spawner
extends Node
## Puts a wave's mites and barrels into the world.

## Mites start between these distances from the centre, hidden by the dark.
const NEAREST := 760.0
const FURTHEST := 980.0

@export var world: KitWorld2D
@export var barrel: KitPrefab

@onready var mites: KitQuery = world.query([Mite])


func send_swarm(wave: Wave, random: RandomNumberGenerator) -> void:
	var bearing := random.randf() * TAU
	for prefab: KitPrefab in wave.mites:
		var places := PackedVector2Array()
		for i: int in wave.mites[prefab]:
			var direction := Vector2.from_angle(bearing + random.randf() * wave.arc)
			places.append(direction * random.randf_range(NEAREST, FURTHEST))
		_send_inwards(world.spawn_batch([prefab], places), random)


func place_barrels(count: int, random: RandomNumberGenerator) -> void:
	for i: int in count:
		var direction := Vector2.from_angle(TAU * (i + random.randf()) / count)
		world.spawn([barrel], direction * random.randf_range(500.0, 570.0))


func _send_inwards(swarm: KitQuery, random: RandomNumberGenerator) -> void:
	var places: PackedVector2Array = swarm.read(KitTransform2D, &"position")
	var kinds: Array = swarm.read(Mite, &"kind")
	var headings := PackedFloat32Array()
	var velocities := PackedVector2Array()
	for i: int in places.size():
		var kind: MiteKind = kinds[i]
		var inwards := -places[i].normalized()
		headings.append(inwards.angle())
		velocities.append(inwards * kind.speed * random.randf_range(0.7, 1.3))
	swarm.write(KitTransform2D, &"rotation", headings)
	swarm.write(KitMotion2D, &"velocity", velocities)

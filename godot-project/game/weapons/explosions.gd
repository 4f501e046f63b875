extends Node
## Sets off each explosive that is despawned.

signal exploded(at: Vector2, radius: float)

@export var world: KitWorld2D
## A weapon that lasts for a moment. Its hit circle has a radius of 1, so its scale is its reach.
@export var shockwave: KitPrefab


func _ready() -> void:
	world.query([Explosive]).exited.connect(_on_explosive_exited)


func _on_explosive_exited(entity: KitEntity) -> void:
	# A load despawns the barrels too.
	if entity.despawn_reason != KitEntity.DESPAWN_REASON_DEATH:
		return
	var explosive: Explosive = entity.get_component(Explosive)
	var at := entity.transform.position
	var weapon := Weapon.new()
	weapon.damage = explosive.damage
	world.spawn([shockwave, weapon], at).transform.scale = Vector2.ONE * explosive.radius
	world.apply_radial_impulse(at, explosive.radius, explosive.push, Layers.PROPS)
	exploded.emit(at, explosive.radius)

class_name Hero
extends KitEntity2D
## The player's node. It shows the entity, and tells the scene what happens to it.

signal bitten(by: KitEntity)
signal died

# Loading a save replaces the entity, so its components are looked up on each use.
var health: Health:
	get:
		return entity.get_component(Health)
var gun: Gun:
	get:
		return entity.get_component(Gun)
var progress: Progress:
	get:
		return entity.get_component(Progress)

@onready var _turret: Node2D = $Turret


func _physics_process(_delta: float) -> void:
	_turret.rotation = gun.angle


func _on_collision_started(contact: KitContact2D) -> void:
	var mite: Mite = contact.other.get_component(Mite)
	if not mite or health.points == 0:
		return
	health.change(-mite.kind.bite)
	bitten.emit(contact.other)
	if health.points == 0:
		died.emit()

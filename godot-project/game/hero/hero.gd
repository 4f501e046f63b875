class_name Hero
extends KitEntity2D
## The player's node. It shows the entity, and tells the scene what happens to it.

signal died

var health: Health
var gun: Gun
var progress: Progress

## What the wasps chase. Its flow field leads over the lava, while the hero's own leads round it.
@onready var beacon: KitEntity2D = $Beacon
@onready var _turret: Node2D = $Turret


func _init() -> void:
	entity_assigned.connect(_on_entity_assigned)


func _physics_process(_delta: float) -> void:
	_turret.rotation = gun.angle


func change_health(amount: int) -> void:
	health.points = clampi(health.points + amount, 0, health.maximum)
	if health.points == 0:
		died.emit()


# Loading a save replaces the entity, and with it the components.
func _on_entity_assigned(assigned: KitEntity) -> void:
	health = assigned.get_component(Health)
	gun = assigned.get_component(Gun)
	progress = assigned.get_component(Progress)

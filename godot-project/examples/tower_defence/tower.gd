extends KitBehaviour
## Fires at the creep in reach that has come furthest.

const Creep := preload("creep.gd")
const Shot := preload("shot.gd")

const TOP_LEVEL := 3
const MUZZLE := 24.0

@export var title := ""
@export var price := 40
@export var shot: KitPrefab
@export var damage := 10.0
@export_custom(PROPERTY_HINT_NONE, "suffix:px") var reach := 150.0
@export_custom(PROPERTY_HINT_NONE, "suffix:s") var interval := 0.5

var level := 1

var _creeps: KitQuery


func _on_create() -> void:
	_creeps = world.query([Creep])
	entity.every(interval, _fire)


func upgrade() -> void:
	level += 1
	damage *= 2.0
	reach += 20.0
	var label: KitLabel2D = get_component(KitLabel2D)
	label.text = str(level)


func _fire() -> void:
	var target := _creeps.within(transform.position, reach).max_by(KitPathFollow2D, &"progress")
	if not target:
		return
	var aim := transform.position.direction_to(target.transform.position)
	var turret := entity.find_child("Turret")
	turret.transform.rotation = aim.angle()

	var fired := world.spawn([shot], transform.position + aim * MUZZLE)
	var payload: Shot = fired.get_component(Shot)
	payload.damage = damage
	var homing: KitSteering2D = fired.get_component(KitSteering2D)
	homing.target = target
	var motion: KitMotion2D = fired.get_component(KitMotion2D)
	motion.velocity = aim * homing.max_speed

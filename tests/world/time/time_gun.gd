class_name TimeGun
extends KitBehaviour
## Sets itself up in `_on_create` with no guard, as a new user would.

var shots := 0
var timer := 0
var turret: KitEntity
var barrel: KitTransform2D
var shells: Array[KitEntity] = []
var plate: KitCircleCollider2D


func _on_create():
	timer = entity.every(0.5, fire)
	entity.after(0.1, fire)
	turret = entity.spawn_child([KitMotion2D.new()], Vector2(0, -8))
	barrel = turret.transform
	shells.append(world.spawn([]))
	plate = add_component(KitCircleCollider2D.new())
	entity.add_component_for(TimeSlow.new(), 0.2)


func fire():
	shots += 1


func aim(_at: Vector2):
	pass

extends TestCase
## A world that tests step by hand, and short ways to make components.

const TICK := 1.0 / 60.0

var world: KitWorld2D


func before_each():
	world = new_world()


func new_world() -> KitWorld2D:
	var made := KitWorld2D.new()
	made.auto_step = false
	made.threads = 1
	add_child(made)
	return made


func steps(count := 1):
	for i in count:
		world.step(TICK)


## A new component with some properties set.
func make(type, properties := {}):
	var component = type.new()
	for property in properties:
		component.set(property, properties[property])
	return component


func ball(at := Vector2.ZERO, extra := []) -> KitEntity:
	return world.spawn([KitRigidBody2D.new(), KitCircleCollider2D.new()] + extra, at)


## A static box whose upper side is at the given height.
func ground(top := 100.0, extra := []) -> KitEntity:
	var box = make(KitBoxCollider2D, {size = Vector2(2000, 100)})
	return world.spawn([box] + extra, Vector2(0, top + 50))

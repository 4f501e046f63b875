extends "world_case.gd"
## Typed GDScript calls a method of null unchecked in a release export, so these would crash there.

const GONE := "no longer alive"


func test_methods_of_a_dead_entitys_components_are_refused():
	var entity := ball()
	entity.despawn()
	var heir := ball(Vector2(5, 5))
	entity.transform.teleport(Vector2(100, 0))
	check_errors(["transform: the entity is " + GONE, GONE])
	var body: KitRigidBody2D = entity.get_component(KitRigidBody2D)
	body.apply_central_impulse(Vector2(100, 0))
	check_errors(["get_component: the entity is " + GONE, GONE])
	body = entity.add_component(KitRigidBody2D.new())
	body.apply_central_impulse(Vector2(100, 0))
	check_errors(["add_component: the entity is " + GONE, GONE])
	var collider: KitCollider2D = entity.get_component(KitCollider2D)
	check(not collider.entity.is_alive())
	check_errors([GONE, GONE])
	check_eq(heir.transform.position, Vector2(5, 5))
	check_eq(heir.get_component(KitRigidBody2D).linear_velocity, Vector2.ZERO)


func test_entities_of_a_freed_world_are_not_alive():
	var contacts: Array[KitContact2D] = []
	world.collision_started.connect(contacts.append)
	ground(0)
	var entity := ball()
	var transform := entity.transform
	steps(3)
	world.free()
	check(not transform.entity.is_alive() and not contacts[0].other.is_alive())
	entity.transform.teleport(Vector2.ONE)
	check_errors(["the world was freed", "the world was freed", "the world was freed", GONE])

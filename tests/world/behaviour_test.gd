extends "world_case.gd"

const Spy := preload("spy.gd")
const Health := preload("health.gd")

var heard := []


class Hasty:
	extends KitBehaviour
	static var is_hasty := false

	func _init():
		if is_hasty:
			get_component(KitRigidBody2D)


class LikeANode:
	extends KitBehaviour

	func _ready():
		pass

	func _physics_process(_delta):
		pass


class Logging:
	extends KitSystem
	var heard: Array

	func _on_update(_delta):
		heard.append(str(name))


class Healing:
	extends KitSystem

	func _ready():
		query = world.query([Health])

	func _on_update(_delta):
		for entity in query:
			entity.get_component(Health).points += 1


## A behaviour that runs an action on one of its callbacks.
func on(event: String, action: Callable):
	var listener := func(what, behaviour, argument):
		if what == event:
			action.call(behaviour, argument)
	return make(Spy, {listener = listener})


func recorder(label := ""):
	return make(Spy, {listener = func(what, _behaviour, _argument): heard.append(label + what)})


func test_callbacks_come_in_order():
	var entity := world.spawn([recorder()])
	check_eq(heard, ["create"])
	steps(2)
	entity.despawn()
	steps()
	check_eq(heard, ["create", "update", "update", "destroy"])


func test_the_callbacks_of_a_node_are_warned_of_once():
	world.spawn([LikeANode.new()])
	world.spawn([LikeANode.new()])
	check_errors(["Rename it to _on_create", "Rename it to _on_update"])


func test_on_create_sees_the_components_that_follow_it():
	var look := func(it, _argument): heard.append(it.get_component(Health).entity == it.entity)
	world.spawn([on("create", look), Health.new()])
	check_eq(heard, [true])


func test_get_component_in_a_constructor_points_to_on_create():
	Hasty.is_hasty = true
	Hasty.new()
	Hasty.is_hasty = false
	check_error("_on_create")


func test_behaviours_run_then_systems_in_tree_order_then_events():
	world.collision_started.connect(func(_contact): heard.append("hit"))
	for label in ["second", "first", "disabled"]:
		world.add_child(make(Logging, {name = label, heard = heard}))
	world.move_child(world.get_node("first"), 0)
	world.get_node("disabled").process_mode = Node.PROCESS_MODE_DISABLED
	ground(0.0)
	ball(Vector2(0, -10), [recorder()])
	steps()
	check_eq(heard, ["create", "update", "first", "second", "started", "hit"])


func test_a_system_works_on_its_query():
	var patient := world.spawn([Health.new()])
	ball()
	world.add_child(Healing.new())
	steps(3)
	check_eq(patient.get_component(Health).points, 13)


func test_an_impulse_from_an_update_shows_in_the_same_step():
	world.gravity = Vector2.ZERO
	var push := func(it, _delta):
		it.get_component(KitRigidBody2D).apply_central_impulse(Vector2(60, 0))
	var entity := ball(Vector2.ZERO, [on("update", push)])
	steps()
	check_near(entity.transform.position, Vector2(1, 0), 0.001)


func test_spawning_and_despawning_in_an_update_skips_nobody():
	var doomed := []
	var churn := func(it, _delta):
		it.entity.despawn()
		doomed[0].despawn()
		world.spawn([recorder("new ")])
	world.spawn([on("update", churn)])
	doomed.append(world.spawn([recorder("doomed ")]))
	world.spawn([recorder("last ")])
	heard.clear()
	steps(2)
	check_eq(heard, ["doomed destroy", "new create", "last update", "last update", "new update"])


func test_on_destroy_runs_once_with_components_readable():
	var read := func(it, _argument):
		heard.append(it.get_component(KitCircleCollider2D).radius + it.transform.position.x)
		it.entity.despawn()
	ball(Vector2(1, 0), [on("destroy", read)]).despawn()
	ball(Vector2(2, 0), [on("destroy", read)]).remove_component(Spy)
	ball(Vector2(3, 0), [on("destroy", read)])
	check_eq(world.entity_count(), 1)
	world.free()
	check_eq(heard, [11.0, 12.0, 13.0])


func test_a_lifetime_ends_with_on_destroy():
	world.spawn([make(KitMotion2D, {lifetime = 2 * TICK}), recorder()])
	steps(3)
	check_eq(heard, ["create", "update", "update", "destroy"])


func test_clear_despawns_everything():
	world.spawn_batch([recorder()], [Vector2.ZERO, Vector2.ONE])
	ball()
	world.clear()
	check_eq([heard, world.entity_count()], [["create", "create", "destroy", "destroy"], 0])


func test_step_and_restore_are_refused_inside_a_callback():
	var snapshot := world.snapshot()
	var meddle := func(_it, _delta):
		world.step(TICK)
		world.restore(snapshot)
	var entity := world.spawn([on("update", meddle)])
	steps()
	check_errors(["step: the world is in the middle", "restore: the world is in the middle"])
	check_eq(entity.get_component(Spy).updates, 1)


func test_freeing_the_world_inside_a_callback_is_deferred():
	for is_automatic in [false, true]:
		heard.clear()
		world = new_world()
		world.spawn([on("update", func(_it, _delta): world.free())])
		world.spawn([recorder()])
		world.auto_step = is_automatic
		if not is_automatic:
			steps()
		await physics_frames(3)
		check(not is_instance_valid(world))
		check_eq(heard, ["create", "update", "destroy"])


func test_the_world_steps_on_physics_ticks_unless_paused():
	world.auto_step = true
	var spy = world.spawn([Spy.new()]).get_component(Spy)
	await physics_frames(1)
	var before: int = spy.updates
	await physics_frames(3)
	check_eq(spy.updates, before + 3)
	get_tree().paused = true
	await physics_frames(3)
	check_eq(spy.updates, before + 3)

extends "world_case.gd"

const Health := preload("health.gd")


class Veteran:
	extends Health
	@export var scars := 2


class Misplaced:
	extends KitSprite2D


class Demanding:
	extends KitComponent

	func _init(_needed):
		pass


func test_components_are_one_family_of_resources():
	var circle := KitCircleCollider2D.new()
	check(circle is KitCollider2D and circle is KitComponent and circle is Resource)
	check(Health.new() is KitComponent)
	check(ClassDB.is_parent_class("KitBehaviour", "KitComponent"))
	check(not ClassDB.can_instantiate("KitCollider2D"), "a base is abstract")


func test_defaults_are_the_documented_ones():
	var body := KitRigidBody2D.new()
	check_eq([body.body_type, body.mass, body.linear_damp], [KitRigidBody2D.DYNAMIC, 1.0, 0.0])
	var box := KitBoxCollider2D.new()
	check_eq([box.density, box.friction, box.restitution], [1.0, 0.5, 0.0])
	check_eq([box.restitution_threshold, box.collision_layer], [0.0, 1])
	check_eq([world.gravity, world.pixels_per_meter], [Vector2(0, 980), 100.0])


func test_spawn_copies_the_template():
	var circle := KitCircleCollider2D.new()
	circle.radius = 8.0
	var entity := world.spawn([circle], Vector2(3, 4))
	circle.radius = 99.0
	var own: KitCircleCollider2D = entity.get_component(KitCircleCollider2D)
	check_eq(own.radius, 8.0)
	own.radius = 5
	check_eq([own.radius, circle.radius], [5.0, 99.0])
	check_eq(entity.transform.position, Vector2(3, 4))


func test_a_write_is_read_back_at_once():
	var entity := ball()
	entity.transform.position.x += 10.0
	entity.transform.rotation = 7.0
	var body: KitRigidBody2D = entity.get_component(KitRigidBody2D)
	body.linear_velocity = Vector2(1, 2)
	body.apply_central_impulse(Vector2(3, 0))
	check_eq([entity.transform.position, entity.transform.rotation], [Vector2(10, 0), 7.0])
	check_near(body.linear_velocity, Vector2(4, 2), 0.0001)


func test_off_centre_pushes_and_torques_turn_by_torque_over_inertia():
	world.gravity = Vector2.ZERO
	var push := Vector2(0, 6)
	var calls := [
		["apply_impulse", [push, Vector2(5, 0)], push],
		["apply_impulse_at", [push, Vector2(105, 0)], push],
		["apply_force", [push / TICK, Vector2(5, 0)], push],
		["apply_torque_impulse", [30.0], Vector2.ZERO],
		["apply_torque", [30.0 / TICK], Vector2.ZERO],
	]
	for it in calls:
		world.clear()
		var body: KitRigidBody2D = ball(Vector2(100, 0)).get_component(KitRigidBody2D)
		body.callv(it[0], it[1])
		steps(2)
		check_near(body.linear_velocity, it[2], 0.001, it[0])
		# A disc of 1 kg and 10 px has an inertia of 50 kg·px².
		check_near(body.angular_velocity, 0.6, 0.001, it[0])


func test_typed_calls_give_what_dynamic_calls_give():
	var entity := ball()
	var body: KitRigidBody2D = entity.get_component(KitRigidBody2D)
	body.set_mass(4.0)
	body.apply_central_impulse(Vector2(8, 0), true)
	entity.set_name("typed")
	var polygon := KitPolygonCollider2D.new()
	polygon.set_points(PackedVector2Array([Vector2(0, 0), Vector2(4, 0), Vector2(0, 4)]))
	var added: Resource = entity.add_component(polygon)
	check_near(body.get_linear_velocity(), Vector2(2, 0), 0.0001)
	check_eq(
		[entity.get_name(), entity.is_alive(), polygon.get_points().size()], ["typed", true, 3]
	)
	check(entity.get_transform() == entity.transform and body.get_entity() == entity)
	check(entity.get_world() == world and added is KitPolygonCollider2D)


func test_references_to_one_thing_compare_equal():
	var entity := ball()
	entity.name = "ball"
	check(world.find_by_name("ball") == entity and world.find_by_uuid(entity.uuid) == entity)
	check(entity.get_component(KitRigidBody2D) == entity.get_component("KitRigidBody2D"))
	check(entity != ball() and entity.uuid.length() == 36)
	check_eq(world.find_by_uuid("nonsense"), null)


func test_script_component_is_found_by_its_class_name():
	var entity := world.spawn([SceneStats.new()])
	check(entity.get_component("SceneStats") is SceneStats)
	var query := world.query([&"SceneStats"])
	check(query.write("SceneStats", &"points", [7]))
	check_eq(query.read("SceneStats", &"points"), PackedInt64Array([7]))
	for unknown in ["SceneStat", "SceneItem"]:
		check_eq(entity.get_component(unknown), null)
		check_error('no component class is named "%s"' % unknown)


func test_components_are_found_by_their_bases():
	var entity := ball(Vector2.ZERO, [KitBoxCollider2D.new(), Veteran.new()])
	check_eq(entity.get_components(KitCollider2D).size(), 2)
	check_eq(entity.get_components(KitComponent).size(), 5)
	check(entity.get_component(Health) is Veteran)
	check_eq(entity.get_component(KitSprite2D), null)
	check(not entity.has_component(KitBehaviour))


func test_one_of_several_colliders_is_removed():
	var entity := ball()
	var second = entity.add_component(make(KitCircleCollider2D, {radius = 3.0}))
	check(entity.remove_component(KitCircleCollider2D))
	check(entity.get_component(KitCircleCollider2D) == second)
	check(entity.remove_component(second))
	check(not entity.remove_component(KitCircleCollider2D))


func test_a_script_component_copies_containers_and_shares_resources():
	var template = make(Health, {note = "plain", icon = PlaceholderTexture2D.new()})
	template.tags.append("a")
	template.inventory = {bag = [1]}
	var own = world.spawn([template]).get_component(Health)
	own.tags.append("b")
	own.inventory.bag.append(2)
	check_eq([template.tags.size(), template.inventory.bag, own.note], [1, [1], "plain"])
	check(own.icon == template.icon and own.dice != template.dice and own != template)


func test_a_proxy_serves_as_a_template():
	var original := ball()
	original.get_component(KitCircleCollider2D).radius = 3.0
	var clone := world.spawn(original.get_components(KitComponent), Vector2(5, 0))
	check_eq(clone.get_component(KitCircleCollider2D).radius, 3.0)
	check_eq(original.get_component(KitCircleCollider2D).duplicate().radius, 3.0)


func test_a_proxy_never_reaches_a_later_component():
	var entity := ball()
	var old = entity.get_component(KitCircleCollider2D)
	entity.remove_component(old)
	var fresh = entity.add_component(KitCircleCollider2D.new())
	old.radius = 1.0
	check_error("KitCircleCollider2D.radius: the component was removed")
	check_eq(fresh.radius, 10.0)


func test_a_dead_entity_reports_misuse_and_gives_defaults():
	var entity := ball()
	var uuid := entity.uuid
	var transform := entity.transform
	entity.despawn()
	var heir := ball(Vector2(1, 1))
	check_eq([entity.is_alive(), entity.uuid], [false, uuid])
	check_eq(transform.position, Vector2.ZERO)
	check_eq(entity.get_component(KitComponent), null)
	entity.despawn()
	check_errors(["is_alive()", "get_component: the entity is no"])
	check(heir.is_alive())


func test_a_proxy_outlives_its_world_safely():
	var entity := ball()
	var transform := entity.transform
	world.free()
	check(not entity.is_alive())
	transform.position = Vector2.ONE
	check_error("the world was freed")


func test_bad_values_are_refused_and_the_world_runs_on():
	var entity := ball()
	var cases := [
		[entity.transform, "position", Vector2(NAN, 0)],
		[entity.transform, "rotation", INF],
		[entity.transform, "scale", Vector2(1, 1e5)],
		[entity.get_component(KitCircleCollider2D), "radius", 0.0],
		[entity.get_component(KitRigidBody2D), "mass", -1.0],
		[entity.get_component(KitRigidBody2D), "body_type", 7],
		[entity.get_component(KitRigidBody2D), "linear_velocity", "fast"],
		[KitBoxCollider2D.new(), "size", Vector2(1e30, 1)],
		[KitPolygonCollider2D.new(), "points", [Vector2(0, 0), Vector2(1, 1), Vector2(2, 2)]],
		[KitSprite2D.new(), "texture", Gradient.new()],
		[KitSprite2D.new(), "hframes", NAN],
		[world, "gravity", Vector2(INF, 0)],
		[world, "pixels_per_meter", 0.0],
		[world, "threads", -1],
	]
	for case in cases:
		var before = case[0].get(case[1])
		case[0].set(case[1], case[2])
		check_error("`%s` must be" % case[1])
		check_eq(case[0].get(case[1]), before, case[1])
	entity.get_component(KitRigidBody2D).apply_central_impulse(Vector2(NAN, 0))
	world.step(NAN)
	check_errors(["`impulse` must be", "`delta` must be"])
	steps(30)
	check_near(entity.transform.position, Vector2(0, 122.5), 3.0)


func test_a_bad_spawn_adds_nothing():
	var freed := Node.new()
	var lists := [[null], [KitSprite2D], [freed], [KitComponent.new()], [Misplaced.new()]]
	lists += [[Demanding.new(1)], [KitSprite2D.new(), KitSprite2D.new()]]
	freed.free()
	for list in lists:
		check_eq(world.spawn(list), null)
		check_error("KitWorld2D.spawn: ")
	world.spawn([], Vector2(NAN, 0))
	world.spawn_batch([], [Vector2.ZERO, Vector2(INF, 0)])
	world.spawn_batch([], 3)
	check_errors(["`position`", "`position`", "`positions`"])
	check_eq(world.entity_count(), 0)


func test_a_wrong_type_argument_is_refused():
	var entity := ball()
	for type in [null, Node, 3, KitSprite2D.new(), TestCase]:
		check(not entity.has_component(type))
		check_error("`type` must be a class that extends KitComponent")
	entity.remove_component(KitTransform2D)
	entity.remove_component(ball().transform)
	check_errors(["cannot lose its transform", "belongs to another entity"])


func test_the_usual_mix_ups_are_told_their_own_fix():
	for mistake in [KitSprite2D, Health, CircleShape2D.new(), PackedScene.new()]:
		world.spawn([mistake])
	check_errors(["Call new()", "Call new()", "Use a collider", "holds no nodes"])
	ball().get_component(Health.new())
	ball().get_component(RigidBody2D)
	check_errors(["without new()", "such as KitRigidBody2D"])


func test_an_entity_prints_as_its_name_and_uuid():
	var entity := ball()
	var nameless := "<KitEntity#%s>" % entity.uuid
	check_eq(str(entity), nameless)
	entity.name = "Ball"
	check_eq(str(entity), "Ball:" + nameless)
	entity.despawn()
	check_eq(str(entity), nameless)


func test_a_template_cannot_be_pushed():
	KitRigidBody2D.new().apply_central_impulse(Vector2.ONE)
	check_error("this is a template")


func test_another_thread_can_build_templates_but_not_use_a_world():
	var entity := ball()
	var transform := entity.transform
	var thread := Thread.new()
	thread.start(
		func():
			transform.position = Vector2.ONE
			world.spawn([])
			entity.despawn()
			return make(KitCircleCollider2D, {radius = 4.0})
	)
	check_eq(thread.wait_to_finish().radius, 4.0)
	check_errors(["another thread", "another thread", "another thread"])
	check_eq([transform.position, world.entity_count()], [Vector2.ZERO, 1])


func test_a_prefab_survives_a_file_and_yields_to_later_components():
	var prefab := KitPrefab.new()
	var body = make(KitRigidBody2D, {mass = 3.0, body_type = KitRigidBody2D.KINEMATIC})
	prefab.components = [body, make(KitBoxCollider2D, {friction = 0.25}), null, Health.new()]
	check_eq(ResourceSaver.save(prefab, "user://prefab.tres"), OK)
	var loaded = ResourceLoader.load("user://prefab.tres", "", ResourceLoader.CACHE_MODE_IGNORE)
	var entity := world.spawn([loaded, make(Health, {points = 1}), KitBoxCollider2D.new()])
	check_eq(entity.get_component(KitRigidBody2D).body_type, KitRigidBody2D.KINEMATIC)
	check_eq(entity.get_components(KitBoxCollider2D).map(func(it): return it.friction), [0.25, 0.5])
	check_eq(entity.get_components(Health).map(func(it): return it.points), [1])


func test_a_prefab_of_the_first_release_opens():
	var entity := world.spawn([load("res://world/fixtures/prefab_0_1.tres")])
	check_eq(entity.get_component(KitRigidBody2D).mass, 3.0)
	check_eq(entity.get_component(KitCircleCollider2D).restitution, 0.5)
	check_eq(entity.get_component(KitSprite2D).modulate, Color.RED)
	check_eq(entity.get_component(Health).points, 7)

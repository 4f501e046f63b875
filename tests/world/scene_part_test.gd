extends "query_case.gd"

const PATH := "user://part.yaml"


class Greeter:
	extends KitBehaviour
	static var greeted := []
	var friends: Array[KitEntity] = []

	func _on_create():
		greeted.append(friends.map(func(it): return it.transform.position if it else null))


## Spawns a turret once, and counts the shots of its timer.
class Tank:
	extends KitBehaviour
	var turret: KitEntity
	var timer := 0
	var shots := 0

	func _on_create():
		if not turret:
			turret = entity.spawn_child([], Vector2(0, -5))
			timer = entity.every(3 * TICK, shoot)

	func shoot():
		shots += 1


func after_each():
	Greeter.greeted.clear()


func named(query: KitQuery, entity_name: String) -> KitEntity:
	return query.with_disabled().entities().filter(func(it): return it.name == entity_name)[0]


func spawn_named(entity_name: String, components: Array, at: Vector2) -> KitEntity:
	var entity := world.spawn(components, at)
	entity.name = entity_name
	return entity


## A guard and a dog that refer to each other in every way, and a player whom the guard targets.
func build_camp() -> KitQuery:
	var player := spawn_named("player", [], Vector2(-50, 0))
	var guard := spawn_named("guard", [Marked.new(), make(Unit, {target = player})], Vector2(1, 2))
	var dog := spawn_named("dog", [Marked.new(), KitRigidBody2D.new()], Vector2(20, 2))
	dog.add_component(make(KitSpringJoint2D, {other = guard}))
	dog.add_component(make(Unit, {target = guard}))
	guard.add_component(Greeter.new()).friends.assign([dog, player])
	Greeter.greeted.clear()
	return world.query([Marked])


func test_a_copy_gets_new_uuids_and_its_references_follow():
	var camp := build_camp()
	var uuids := camp.entities().map(func(it): return it.uuid)
	var result := world.add_from_data(camp.to_data(), Vector2(100, 0))
	check_eq([result.ok, result.message, world.entity_count()], [true, "", 5])
	var guard := named(result.data, "guard")
	var dog := named(result.data, "dog")
	check(result.data.entities() == [guard, dog])
	check(guard.uuid not in uuids and dog.uuid not in uuids)
	check(dog.get_component(Unit).target == guard)
	check(dog.get_component(KitSpringJoint2D).other == guard)
	check(guard.get_component(Unit).target == world.find_by_name("player"))
	check_eq(guard.transform.position, Vector2(101, 2))
	check_eq(Greeter.greeted, [[Vector2(120, 2), Vector2(-50, 0)]])


func test_a_part_that_was_taken_out_comes_back_with_its_uuids():
	var camp := build_camp()
	var uuid := camp.first().uuid
	var checksum := world.checksum()
	var data := camp.to_data()
	var refused := world.add_from_data(data, Vector2.ZERO, true)
	check(not refused.ok and uuid in refused.message and refused.data == null)
	check_eq(world.checksum(), checksum)
	camp.despawn_all()
	check(world.add_from_data(data, Vector2.ZERO, true).ok)
	check_eq(camp.first().uuid, uuid)
	check_eq(world.checksum(), checksum)


func test_another_world_leaves_out_references_to_what_it_lacks():
	build_camp()
	var other := new_world()
	other.gravity = Vector2(1, 2)
	var result := other.add_from_data(world.query([KitRigidBody2D]).to_data())
	var dog: KitEntity = result.data.first()
	check(result.ok and world.find_by_name("guard").uuid in result.message)
	check(dog.get_component(Unit).target == null and not dog.has_component(KitJoint2D))
	check_eq(other.add_from_data(world.to_data()).data.count(), 3)
	check_eq(other.gravity, Vector2(1, 2), "a whole world's settings stay behind")


func test_the_offset_moves_a_joints_point_of_the_world():
	world.gravity = Vector2(0, 980)
	ball(Vector2(10, 10), [KitPinJoint2D.new()])
	var unmeasured := world.to_data()
	steps()
	for data in [unmeasured, world.to_data()]:
		var copy: KitEntity = world.add_from_data(data, Vector2(300, 0)).data.first()
		steps(10)
		check_near(copy.transform.position, Vector2(310, 10), 0.5)
		copy.despawn()


func test_a_copy_has_its_own_children_switches_and_timers():
	var tank: Tank = world.spawn([Tank.new()], Vector2(10, 0)).get_component(Tank)
	tank.turret.enabled = false
	tank.entity.add_component_for(Marked.new(), 4 * TICK)
	steps(2)
	var added: KitQuery = world.add_from_data(world.query([Tank]).to_data(), Vector2(0, 50)).data
	var copy: Tank = added.first().get_component(Tank)
	check(added.with_disabled().entities() == [copy.entity, copy.turret])
	check(copy.turret.parent == copy.entity and not copy.turret.enabled)
	check_eq([world.entity_count(), copy.turret.transform.position], [4, Vector2(10, 45)])
	steps()
	check_eq([tank.shots, copy.shots, world.query([Marked]).count()], [1, 1, 2])
	copy.entity.cancel_timer(copy.timer)
	steps(3)
	check_eq([tank.shots, copy.shots, world.query([Marked]).count()], [2, 1, 0])


func test_a_failed_add_changes_nothing():
	var data := build_camp().to_data()
	var checksum := world.checksum()
	var heard := []
	world.query([]).entered.connect(heard.append)
	var doubled := data.duplicate()
	doubled.entities = data.entities + data.entities
	for bad in [doubled, {}, 7, {ferrokit_scene = 99}]:
		check(not world.add_from_data(bad).ok)
	check_eq([world.checksum(), heard, Greeter.greeted], [checksum, [], []])
	check(world.add_from_data(data, Vector2.INF) == null)
	check_error("`offset`")


func write_scene(lines: Array):
	var file := FileAccess.open(PATH, FileAccess.WRITE)
	file.store_string("\n".join(["ferrokit_scene: 2", "entities:"] + lines))


func test_a_scene_file_can_be_added_many_times_also_from_a_callback():
	write_scene(
		[
			"  - {name: hook}",
			"  - name: lamp",
			"    components: [KitRigidBody2D, {KitPinJoint2D: {other: hook}}]"
		]
	)
	var added := []
	var add := func(_contact): added.append(world.add_from_scene(PATH, Vector2(0, 70)).data)
	world.collision_started.connect(add)
	add.call(null)
	ball()
	ball()
	steps()
	check_eq(added.size(), 2)
	for part: KitQuery in added:
		check(named(part, "lamp").get_component(KitPinJoint2D).other == named(part, "hook"))
		check_eq(named(part, "hook").transform.position, Vector2(0, 70))


func test_any_mistake_in_a_scene_file_is_a_failure():
	var stranger := "6f1c2a34-9b7e-4d10-8a55-0123456789ab"
	var mistakes := {
		"line 4": "  - components: [KitSprit2D]",
		"position": "  - components: [{KitTransform2D: {position: [900000000, 0]}}]",
		stranger: "  - components: [{KitPinJoint2D: {other: %s}}]" % stranger,
	}
	for expected: String in mistakes:
		write_scene(["  - {name: fine}", mistakes[expected]])
		var result := world.add_from_scene(PATH, Vector2(5e8, 0))
		check(not result.ok and expected in result.message, result.message)
	check_eq(world.add_from_scene("user://none.yaml").error, ERR_FILE_NOT_FOUND)
	check_eq(world.entity_count(), 0)

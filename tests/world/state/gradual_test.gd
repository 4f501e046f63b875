extends "state_case.gd"
## `capture_data` and `from_data_async` give what `to_data` and `from_data` give.

const Self := preload("gradual_test.gd")
const WORLDS := 10
const TEXTURE := preload("../scene_file/sheet.tres")
const HERO := preload("res://save/support/hero_stats.tres")

static var heard := []

var saves := KitSaveSubsystem.new()


class Witness:
	extends KitBehaviour

	func _on_create():
		Self.heard.append("created " + entity.name)

	func _on_destroy():
		Self.heard.append("destroyed %s for %d" % [entity.name, entity.despawn_reason])


class Verbatim:
	extends KitSaveSerializer

	func _serialize(data) -> PackedByteArray:
		return var_to_bytes(data)

	func _deserialize(bytes: PackedByteArray):
		return bytes_to_var(bytes)


func before_each():
	super()
	saves.directory = folder
	heard.clear()


## Adds children, joints, sprites, timers and disabled entities to a world of creatures.
func varied_world(world_seed: int) -> KitWorld2D:
	random_world(world_seed, world_seed % 2 == 1)
	var dice := RandomNumberGenerator.new()
	dice.seed = world_seed
	var entities := world.query([]).entities()
	for i in 12:
		var other: KitEntity = entities[dice.randi() % entities.size()]
		var at := Vector2(dice.randf_range(200, 900), dice.randf_range(-900, 0))
		var sprite = make(KitSprite2D, {texture = TEXTURE, modulate = Color(dice.randf(), 0, 1)})
		match dice.randi() % 4:
			0:
				other.spawn_child([sprite], at).enabled = dice.randf() < 0.5
			1:
				ball(at, [make(KitSpringJoint2D, {other = ball(at + Vector2(40, 0))})])
			2:
				world.spawn([KitMotion2D.new(), make(KitSteering2D, {target = other})], at)
			3:
				world.spawn([], at).add_component_for(sprite, dice.randf())
	steps(3)
	return world


func course(played: KitWorld2D) -> String:
	world = played
	var checksums := [world.checksum()]
	var start := describe(world) + var_to_str(world.to_data().entities.size())
	for i in 20:
		steps()
		checksums.append(world.checksum())
	return start + describe(world) + str(checksums)


func file_text(slot: String) -> String:
	return FileAccess.get_file_as_string(saves.slot_path(slot)).get_slice('"data":', 1)


func test_capture_is_saved_as_the_data_of_its_moment():
	for world_seed in range(first_seed(), first_seed() + WORLDS):
		varied_world(world_seed)
		var data := world.to_data()
		var capture := world.capture_data()
		steps(5)
		var task := saves.save_async("capture", {"worlds": [capture, capture]})
		world.free()
		check_loaded(saves.save("data", {"worlds": [data, data]}))
		check_loaded(await task.wait())
		check_same(file_text("capture"), file_text("data"), "seed %d" % world_seed)
		check(capture.to_data() == data)


func test_async_load_ends_as_the_load_at_once():
	for world_seed in range(first_seed(), first_seed() + WORLDS):
		var data := varied_world(world_seed).to_data()
		var twins := [varied_world(world_seed + 1), varied_world(world_seed + 1)]
		check_loaded(twins[0].from_data(data))
		check_loaded(await twins[1].from_data_async(data, 0.05 * (world_seed % 3)).wait())
		check(twins[1].to_data() == twins[0].to_data(), "seed %d" % world_seed)
		check_same(course(twins[1]), course(twins[0]), "seed %d" % world_seed)


func test_world_plays_on_until_the_swap_which_tells_what_a_load_tells():
	var logs := []
	for is_async in [false, true]:
		world = new_world()
		for i in 3:
			ball(Vector2(i * 5, 0), [Witness.new()] if i == 1 else []).name = "ball %d" % i
		var bodies := world.query([KitRigidBody2D])
		bodies.entered.connect(func(it): heard.append("entered " + it.name))
		bodies.exited.connect(func(it): heard.append("exited " + it.name))
		world.collision_ended.connect(func(_contact): heard.append("parted"))
		var data := world.to_data()
		var old := bodies.first()
		steps()
		heard.clear()
		if is_async:
			var task := world.from_data_async(data, 0.0)
			while not task.is_finished():
				check(old.is_alive() and heard.is_empty() and bodies.count() == 3)
				await frames(1)
		else:
			world.from_data(data)
		logs.append(heard + [old.is_alive(), old.despawn_reason, bodies.count()])
	check("parted" in logs[0] and "created ball 1" in logs[0], str(logs[0]))
	check_eq(logs[1], logs[0])


func test_nodes_get_their_entities_and_one_that_came_meanwhile_keeps_its_own():
	var saved := KitEntity2D.new()
	saved.name = "Saved"
	world.add_child(saved)
	saved.position = Vector2(5, 6)
	var data := world.to_data()
	for has_latecomer in [false, true]:
		saved.position = Vector2.ZERO
		var task := world.from_data_async(data)
		await frames(3)
		var latecomer := KitEntity2D.new()
		(world if has_latecomer else new_world()).add_child(latecomer)
		var own := latecomer.entity
		check_loaded(await task.wait())
		check_eq([saved.position, own.is_alive()], [Vector2(5, 6), true])
		check_eq(world.entity_count(), 1 + int(has_latecomer))


func test_mirrored_body_stays_itself_and_where_its_node_has_gone():
	var holder := Node2D.new()
	var wall := AnimatableBody2D.new()
	wall.sync_to_physics = false
	wall.add_child(make(CollisionShape2D, {shape = CircleShape2D.new()}))
	holder.add_child(wall)
	holder.add_child(KitNodeColliders2D.new())
	world.add_child(holder)
	steps()
	var mirror := world.query([]).first()
	world.spawn([KitMotion2D.new(), make(KitSteering2D, {target = mirror})])
	var task := world.from_data_async(world.to_data(), 0.0)
	while not task.is_finished():
		wall.position.x += 1
		steps()
		await frames(1)
	check_loaded(task.result)
	check_eq(world.query([KitSteering2D]).first().get_component(KitSteering2D).target, mirror)
	check_eq([mirror.transform.position, world.entity_count()], [wall.position, 2])


func test_async_load_reports_as_the_load_at_once_and_a_failure_changes_nothing():
	var data := varied_world(1).to_data()
	data.entities[1].components.append({"Cut": {}})
	var partial: KitSaveResult = await world.from_data_async(data).wait()
	check_eq([partial.ok, partial.message], [true, new_world().from_data(data).message])
	check("Cut" in partial.message)
	var checksum := world.checksum()
	data.entities.append(data.entities[0])
	for wrong in [data, {"ferrokit_scene": 99}, 7]:
		var result: KitSaveResult = await world.from_data_async(wrong).wait()
		check_eq([result.ok, result.message], [false, world.from_data(wrong).message])
	check_eq(world.checksum(), checksum)


func test_later_load_and_freeing_the_world_end_an_async_load():
	var empty := world.to_data()
	var data := varied_world(2).to_data()
	var tasks := [world.from_data_async(data), world.from_data_async(data)]
	await frames(4)
	check_loaded(world.from_data(empty))
	await frames(10)
	check_eq(world.entity_count(), 0)
	tasks.append(world.from_data_async(data))
	await frames(4)
	world.free()
	for task in tasks:
		check_eq((await task.wait()).error, ERR_SKIP)


func test_capture_goes_wherever_the_data_goes():
	ball().name = "ball"
	var capture := world.capture_data()
	var loaded := new_world()
	check_loaded(loaded.from_data(capture))
	check_eq(loaded.checksum(), world.checksum())
	check(saves.from_bytes(saves.to_bytes(capture)).data == world.to_data())
	var typed: Array[KitWorldCapture] = [capture]
	check("cannot be typed" in saves.save("a", typed).message)
	saves.serializer = Verbatim.new()
	check_loaded(saves.save("a", {"world": capture}))
	check(saves.load("a").data.world == world.to_data())


func test_capture_has_the_changes_to_a_resource_and_names_what_no_file_can_hold():
	for i in 2:
		world.spawn([make(StateHolder, {plain = [HERO]})])
	var hero: Resource = HERO
	hero.level += 1
	check_loaded(saves.save("capture", [world.capture_data(), HERO]))
	check_loaded(saves.save("data", [world.to_data(), HERO]))
	hero.level -= 1
	check_same(file_text("capture"), file_text("data"), "")
	world.spawn([make(KitSprite2D, {texture = ImageTexture.new()})])
	var refusal := saves.save("a", world.capture_data())
	check_eq([refusal.ok, refusal.message], [false, saves.save("a", world.to_data()).message])

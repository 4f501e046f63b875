extends "world_case.gd"

const Health := preload("health.gd")
const Spy := preload("spy.gd")

var heard := []


## Balls that rain through a sensor onto the ground, stopped while they touch both.
func shower():
	ground()
	world.spawn([make(KitBoxCollider2D, {size = Vector2(400, 40), sensor = true})], Vector2(0, 30))
	for i in 30:
		ball(Vector2(i % 6 * 15, -i * 12), [Spy.new()])
	steps(35)


func listen():
	for event in [world.collision_started, world.collision_ended]:
		event.connect(
			func(it): heard.append([event.get_name(), it.entity.uuid, it.other.uuid, it.point])
		)


func play() -> Array:
	heard = []
	for i in 40:
		if i % 10 == 0:
			ball(Vector2(i, -50))
			world.query([KitRigidBody2D]).entities()[0].despawn()
		steps()
		heard.append(world.checksum())
	return heard


func test_a_replay_repeats_every_checksum_and_event():
	listen()
	shower()
	var snapshot := world.snapshot()
	var first := play()
	check(first.size() > 80, "there were events")
	for again in [snapshot, KitSnapshot.from_bytes(snapshot.to_bytes())]:
		world.threads = 3 - world.threads
		check(world.restore(again))
		check_eq(play(), first)
	world = new_world()
	listen()
	world.restore(snapshot)
	check_eq(play(), first, "in another world")


func test_a_second_process_replays_from_bytes():
	shower()
	FileAccess.open("user://snapshot", FileAccess.WRITE).store_buffer(world.snapshot().to_bytes())
	steps(30)
	var run := run_godot(["--script", "res://world/replay.gd"])
	check_clean_exit(run)
	check(("checksum %d" % world.checksum()) in run.output, run.output)


func test_a_proxy_from_an_undone_future_never_reaches_its_successor():
	var snapshot := world.snapshot()
	var first := ball(Vector2(1, 1))
	var transform := first.transform
	var future := world.snapshot()
	world.restore(snapshot)
	var second := ball(Vector2(2, 2))
	transform.position = Vector2(9, 9)
	check_error("no longer alive")
	check(first.uuid == second.uuid and first != second and not first.is_alive())
	check_eq(second.transform.position, Vector2(2, 2))
	world.restore(future)
	check(world.find_by_uuid(first.uuid) == first and not second.is_alive())
	check_eq(transform.position, Vector2(1, 1))


func test_restore_revives_scripts_without_callbacks():
	var spy = make(Spy, {listener = func(what, _it, _argument): heard.append(what)})
	var entity := world.spawn([spy, make(Health, {inventory = {bag = [1]}})])
	var health = entity.get_component(Health)
	var snapshot := world.snapshot()
	for round in 2:
		health.inventory.bag.append(2)
		health.points = 0
		entity.despawn()
		world.spawn([spy])
		heard.clear()
		world.restore(snapshot)
		check_eq([heard, health.points, health.inventory], [[], 10, {bag = [1]}])
		check(entity.get_component(Health) == health and health.entity == entity)


func test_entities_and_resources_in_a_script_survive_bytes():
	var friend := ball()
	friend.name = "friend"
	var icon := PlaceholderTexture2D.new()
	var health = world.spawn([make(Health, {icon = icon})]).get_component(Health)
	health.friends.append(friend)
	health.tags.append("tag")
	var other := new_world()
	other.restore(KitSnapshot.from_bytes(world.snapshot().to_bytes()))
	var copy = other.query([Health]).entities()[0].get_component(Health)
	check(copy != health and copy.icon == icon and copy.tags == health.tags)
	check(copy.friends == [other.find_by_name("friend")])
	check_eq(other.checksum(), world.checksum())


func test_the_checksum_notices_a_scripts_variable():
	var health = world.spawn([Health.new()]).get_component(Health)
	var before := world.checksum()
	health.inventory.key = true
	check(world.checksum() != before)


func test_settings_are_restored():
	var snapshot := world.snapshot()
	world.gravity = Vector2.LEFT
	world.restore(snapshot)
	check_eq(world.gravity, Vector2(0, 980))


func test_damaged_bytes_give_a_message_and_cannot_be_restored():
	ball()
	var bytes := world.snapshot().to_bytes()
	bytes[bytes.size() >> 1] ^= 1
	for bad in [bytes, bytes.slice(0, 30), PackedByteArray()]:
		var snapshot := KitSnapshot.from_bytes(bad)
		check(not snapshot.is_valid() and "snapshot" in snapshot.message)
		check(not world.restore(snapshot))
		check_error("is_valid()")
	world.restore(null)
	check_error("`snapshot` must be")
	check_eq(world.entity_count(), 1)

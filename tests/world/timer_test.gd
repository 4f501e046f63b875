extends "world_case.gd"

const Spy := preload("spy.gd")


class Clock:
	extends KitBehaviour
	var rings := 0
	var victim := 0

	func ring():
		rings += 1

	func ring_with(_times: int):
		pass

	func cancel_victim():
		entity.cancel_timer(victim)


class Alarm:
	extends Clock


class Rearming:
	extends KitBehaviour
	var weapon: KitEntity

	func _on_create():
		if weapon:
			weapon.despawn()
		weapon = world.spawn([])


class Burning:
	extends KitComponent


func clock(type = Clock) -> Clock:
	return world.spawn([type.new()]).get_component(Clock)


func test_a_timer_fires_in_the_step_in_which_its_time_has_passed():
	var it := clock(Alarm)
	var id := it.entity.after(0.5, it.ring)
	steps(29)
	check_eq(it.rings, 0)
	check_near(it.entity.get_timer_time_left(id), TICK, 1e-5)
	steps(1)
	check_eq([it.rings, it.entity.get_timer_time_left(id)], [1, 0.0])
	steps(60)
	check(it.rings == 1 and not it.entity.cancel_timer(id))


func test_a_repeating_timer_keeps_its_rate_until_it_is_cancelled():
	var it := clock()
	var id := it.entity.every(0.025, it.ring)
	steps(600)
	check_eq(it.rings, 400)
	check(not clock().entity.cancel_timer(id), "another entity's id")
	check(it.entity.cancel_timer(id))
	steps(10)
	check_eq(it.rings, 400)


func test_a_timer_can_cancel_one_that_is_due_in_the_same_step():
	var it := clock()
	it.entity.after(0.1, it.cancel_victim)
	it.victim = it.entity.after(0.1, it.ring)
	steps(10)
	check_eq(it.rings, 0)


func test_timers_wait_while_an_ancestor_is_disabled_and_end_with_their_component():
	var it := clock()
	var parent := world.spawn([])
	it.entity.parent = parent
	it.entity.every(0.5, it.ring)
	steps(20)
	parent.enabled = false
	steps(100)
	parent.enabled = true
	steps(9)
	check_eq(it.rings, 0)
	steps(1)
	check_eq(it.rings, 1)
	it.entity.remove_component(it)
	steps(60)
	check_eq(it.rings, 1)


func test_only_a_declared_method_of_the_entitys_own_script_is_taken():
	var it := clock()
	var other := clock()
	var before := world.checksum()
	for row in [
		[Callable(it, &"missing"), "declares no method missing()"],
		[it.emit_changed, "declares no method emit_changed()"],
		[it.ring_with, "needs arguments"],
		[it.ring_with.bind(2), "bound arguments"],
		[func(): pass, "a lambda"],
		[other.ring, "none of the entity's script components"],
		[queue_free, "none of the entity's script components"],
		[Callable(), "none of the entity's script components"],
	]:
		check_eq(it.entity.after(0.1, row[0]), 0)
		check_error(row[1])
	it.entity.every(0.0, it.ring)
	it.entity.after(NAN, it.ring)
	check_errors(["`seconds` must be above 0", "`seconds` must be finite"])
	check_eq(world.checksum(), before)


func test_a_snapshot_brings_timers_back_also_through_bytes():
	var gun: TimeGun = world.spawn([TimeGun.new()]).get_component(TimeGun)
	steps(3)
	var snapshot := KitSnapshot.from_bytes(world.snapshot().to_bytes())
	steps(70)
	var sum := world.checksum()
	gun.entity.cancel_timer(gun.timer)
	check(world.checksum() != sum, "the checksum follows timers")
	world.restore(snapshot)
	steps(70)
	check_eq([world.checksum(), gun.shots], [sum, 3])


func test_a_timed_component_is_renewed_and_keeps_its_values():
	for type in [TimeSlow, Burning, KitCircleCollider2D]:
		var entity := world.spawn([])
		var first := entity.add_component_for(type.new(), 0.5)
		steps(20)
		check(entity.add_component_for(type.new(), 0.5) == first)
		steps(29)
		check_eq(entity.get_components(type).size(), 1)
		steps(1)
		check(not entity.has_component(type))


func test_a_timed_component_leaves_a_lasting_one_alone():
	var entity := world.spawn([TimeSlow.new(), Burning.new()])
	entity.add_component_for(TimeSlow.new(), 0.1)
	check_error("only one TimeSlow")
	entity.add_component_for(Burning.new(), 0.1)
	steps(10)
	check(entity.has_component(TimeSlow) and entity.get_components(Burning).size() == 1)


func test_a_hit_in_the_last_step_renews_a_timed_component():
	var target := world.spawn([KitCircleCollider2D.new()])
	world.collision_started.connect(func(_it): target.add_component_for(TimeSlow.new(), 1.0))
	var slow := target.add_component_for(TimeSlow.new(), TICK)
	ball()
	steps(2)
	check(target.get_component(TimeSlow) == slow)


func test_what_on_create_makes_is_not_made_again_by_a_load():
	world.spawn([TimeGun.new()]).name = "tank"
	for passed in [2, 20, 20]:
		steps(passed)
		var gun: TimeGun = world.find_by_name("tank").get_component(TimeGun)
		gun.barrel.local_rotation += 0.5
		gun.plate.radius += 1.0
		var sum := world.checksum()
		check(world.save_scene("user://tank.yaml").ok)
		steps(45)
		var later := world.checksum()
		check(world.load_scene("user://tank.yaml").ok)
		check_eq([world.entity_count(), world.checksum()], [3, sum])
		gun = world.find_by_name("tank").get_component(TimeGun)
		check(gun.barrel == gun.turret.transform and gun.plate.entity == gun.entity)
		steps(45)
		check_eq(world.checksum(), later)


func test_what_on_create_had_made_and_was_despawned_stays_gone():
	var gun: TimeGun = world.spawn([TimeGun.new()]).get_component(TimeGun)
	gun.turret.despawn()
	gun.entity.cancel_timer(gun.timer)
	steps(10)
	check(world.from_data(world.to_data()).ok)
	steps(60)
	gun = world.query([TimeGun]).entities()[0].get_component(TimeGun)
	check_eq([world.entity_count(), gun.shots, gun.turret], [2, 1, null])


func test_a_script_that_replaces_what_was_loaded_keeps_what_it_makes():
	world.spawn([Rearming.new()])
	check(world.from_data(world.to_data()).ok)
	var loaded: Rearming = world.query([Rearming]).entities()[0].get_component(Rearming)
	check(world.entity_count() == 2 and loaded.weapon.is_alive())


func test_copies_of_a_part_have_timers_and_children_of_their_own():
	world.spawn([TimeGun.new()])
	steps(20)
	var guns := world.query([TimeGun])
	check(world.add_from_data(guns.to_data(), Vector2(100, 0)).ok)
	steps(10)
	check_eq([world.entity_count(), Array(guns.read(TimeGun, &"shots"))], [5, [2, 2]])


func scene_with(component: Dictionary) -> Dictionary:
	return {ferrokit_scene = 2, entities = [{components = [component]}]}


func test_a_script_that_a_person_wrote_into_a_scene_is_created_in_full():
	check(world.from_data(scene_with({TimeGun = {}})).ok)
	check_eq(world.entity_count(), 3)


func test_a_scenes_timer_can_name_only_a_method_of_its_script():
	for row in [
		["TimeGun", {method = "set_script"}, "declares no method"],
		["TimeGun", {method = "_init"}, "declares no method"],
		["TimeGun", {method = "aim"}, "needs arguments"],
		["TimeGun", {method = "fire", interval = 0}, "above 0"],
		["TimeGun", {method = "fire", id = 0}, "a timer's id"],
		["TimeSlow", {method = "fire"}, "no methods"],
		["KitTransform2D", {}, "no timer"],
	]:
		var timer: Dictionary = row[1].merged({id = 1, time_left = 0.0})
		var loaded := world.from_data(scene_with({row[0]: {"@created": true, "@timers": [timer]}}))
		check(loaded.ok and row[2] in loaded.message, loaded.message)
		steps()
		check_eq(world.query([row[0]]).count(), 1)


func spy_on_reasons(reasons: Array, parent: KitEntity = null) -> KitEntity:
	var spy := Spy.new()
	spy.listener = func(what, it, _argument):
		if what == "destroy":
			reasons.append(it.entity.despawn_reason)
	return parent.spawn_child([spy]) if parent else world.spawn([spy])


func test_despawn_reason_tells_a_death_from_the_rest():
	var empty := world.to_data()
	for row in [
		[func(it): it.despawn(), KitEntity.DESPAWN_REASON_DEATH],
		[func(_it): world.clear(), KitEntity.DESPAWN_REASON_CLEAR],
		[func(_it): world.from_data(empty), KitEntity.DESPAWN_REASON_LOAD],
		[func(_it): world.free(), KitEntity.DESPAWN_REASON_WORLD_FREED],
	]:
		var reasons := []
		var entity := spy_on_reasons(reasons)
		spy_on_reasons(reasons, entity)
		check_eq(entity.despawn_reason, KitEntity.DESPAWN_REASON_NONE)
		row[0].call(entity)
		check_eq(reasons + [entity.despawn_reason], [row[1], row[1], row[1]])


func test_despawn_reason_follows_restores():
	var before := world.snapshot()
	var entity := world.spawn([])
	var after := world.snapshot()
	world.restore(before)
	check_eq(entity.despawn_reason, KitEntity.DESPAWN_REASON_RESTORE)
	world.restore(after)
	check_eq(entity.despawn_reason, KitEntity.DESPAWN_REASON_NONE)


func test_despawning_again_does_nothing():
	var reasons := []
	var entity := spy_on_reasons(reasons)
	entity.despawn()
	var heir := world.spawn([])
	entity.despawn()
	check(heir.is_alive() and reasons.size() == 1)
	world.free()
	heir.despawn()


func test_an_entitys_tween_waits_while_it_is_disabled_and_ends_with_it():
	var entity := world.spawn([])
	var tween := entity.create_tween()
	tween.tween_property(entity.transform, "position:x", 60.0, 1.0)
	await frames(5)
	entity.enabled = false
	await frames(1)
	var held := entity.transform.position.x
	await frames(5)
	check(held > 0.0 and entity.transform.position.x == held)
	entity.enabled = true
	await frames(3)
	check(entity.transform.position.x > held)
	entity.despawn()
	check(not tween.is_valid())
	entity.create_tween().tween_interval(1.0)
	check_error("no longer alive")
	await frames(2)


func test_any_tween_on_a_dead_entity_is_quiet():
	var entity := world.spawn([KitSprite2D.new(), TimeSlow.new()])
	var sprite: KitSprite2D = entity.get_component(KitSprite2D)
	var tween := create_tween()
	tween.tween_property(sprite, "modulate:a", 0.0, 0.1)
	tween.tween_property(entity.transform, "position", Vector2.ONE, 0.1)
	tween.tween_property(entity.get_component(TimeSlow), "factor", 0.0, 0.1)
	tween.tween_callback(entity.despawn)
	await frames(2)
	entity.despawn()
	await tween.finished
	await frames(2)
	sprite.visible = false
	check_error("no longer alive")


func pile(speed: float) -> KitWorld2D:
	world = new_world()
	ground()
	for i in 10:
		ball(Vector2(i * 3, -i * 25), [TimeGun.new()])
	world.auto_step = true
	world.speed_scale = speed
	return world


func test_a_world_plays_the_same_at_any_speed():
	await physics_frames(1)
	var worlds := [4.0, 0.5, 0.0].map(pile)
	var usual := pile(1.0)
	usual.auto_step = false
	var sums := {0: usual.checksum()}
	await physics_frames(30)
	for step in 120:
		usual.step(TICK)
		sums[step + 1] = usual.checksum()
	check_eq(worlds.map(func(it): return sums.find_key(it.checksum())), [120, 15, 0])
	usual.speed_scale = -1.0
	check_error("`speed_scale` must be")


func test_pausing_inside_a_step_ends_the_ticks_steps():
	var spy := Spy.new()
	spy.listener = func(what, _it, _argument): world.speed_scale *= float(what != "update")
	var entity := world.spawn([spy])
	world.speed_scale = 8.0
	world.auto_step = true
	await physics_frames(3)
	check_eq(entity.get_component(Spy).updates, 1)

extends "world_case.gd"
## What an entity costs, and how the work of adding, counting and copying grows.


func places(count: int) -> PackedVector2Array:
	return grid(count, 500, 1.0)


## Gives the bytes by which each of 200,000 entities grows the process, once they have been drawn.
func bytes_each(_scale: int, kind: String) -> float:
	var positions := places(200000)
	var components := [sprite()] if kind == "sprite" else []
	new_world().spawn([sprite()])
	await frames(2)
	var before := process_mib()
	new_world().spawn_batch(components, positions)
	await frames(2)
	return (process_mib() - before) * 1048576 / positions.size()


func bench_memory_of_an_entity():
	for row in [["empty", 128], ["sprite", 256]]:
		var bytes: float = _measure(bytes_each, 1, [row[0]]).ms
		report_cost(
			"the memory of an entity (%s), against its limit" % row[0], bytes, row[1], 1, "B"
		)


func moving_sprites(scale: int, stage: String) -> float:
	var batch := new_world().spawn_batch([KitMotion2D.new(), sprite()], places(100000 * scale))
	batch.fill(KitMotion2D, &"velocity", Vector2(30, 40))
	await frames(2)
	return await frame_ms(10) if stage == "work" else 0.0


func bench_a_million_moving_sprites():
	report_instructions("a million moving sprites, against 100,000", moving_sprites, 1, 10, 12)


func adding_newest_first(scale: int) -> float:
	var world := new_world()
	var crowd := world.spawn_batch([], places(10000 * scale)).entities()
	var movers := world.query([KitMotion2D])
	var motion := KitMotion2D.new()
	crowd.reverse()
	var time := median_ms(func(): crowd.map(func(it): it.add_component(motion)), 1)
	check(movers.count() == crowd.size())
	return time


func counting_after_each_spawn(scale: int) -> float:
	var world := new_world()
	var enemy := [KitMotion2D.new(), sprite()]
	var enemies := world.query([KitMotion2D, KitSprite2D])
	var fill := func():
		while enemies.count() < 10000 * scale:
			world.spawn(enemy)
	return median_ms(fill, 1)


func bench_tenfold():
	report_tenfold("the components that are added, newest entity first", adding_newest_first)
	report_tenfold("the spawns with a count after each", counting_after_each_spawn)


## Each world ends with 100 bodies. One of them has had 50,000 more.
func bench_snapshot_after_a_crowd():
	var body := [KitRigidBody2D.new(), make(KitCircleCollider2D, {radius = 5})]
	var timers := []
	for gone in [50000, 0]:
		var world := new_world({auto_step = false})
		var crowd := world.spawn_batch(body, grid(gone, 250, 30)).entities()
		world.step(1.0 / 60)
		world.spawn_batch(body, Transform2D(0, Vector2(0, 1000)) * grid(100, 10, 30))
		crowd.map(func(it): it.despawn())
		world.step(1.0 / 60)
		timers.append(median_ms.bind(world.snapshot, 51))
	var best := await best_of(5, timers[0], timers[1])
	report_cost("a snapshot after a crowd has gone, against a new world's", best[0], best[1], 2)

extends "world_case.gd"
## What the contacts of one collider with a whole crowd cost.


## The slowest step while 2,000 or 20,000 balls land on one floor, which was spawned before them.
func land(scale: int) -> float:
	var world := _crowd(2000 * scale, false, -30.0)
	var slowest := 0.0
	for i in 20:
		slowest = maxf(slowest, median_ms(world.step.bind(1.0 / 60.0), 1))
	check(world.find_by_name("hub").get_contacts().size() == 2000 * scale)
	return slowest


## Despawning a sensor with 2,000 or 20,000 balls in it, and the step after that, with a listener.
func despawn_sensor(scale: int) -> float:
	var world := _crowd(2000 * scale, true, 50.0)
	var ends := [0]
	world.collision_ended.connect(func(_contact): ends[0] += 1)
	world.step(1.0 / 60.0)
	var time := median_ms(world.find_by_name("hub").despawn, 1)
	time += median_ms(world.step.bind(1.0 / 60.0), 1)
	check(ends[0] == 2000 * scale)
	return time


func bench_tenfold():
	report_tenfold("the bodies that land on one floor", land)
	report_tenfold("the bodies in a sensor that is despawned", despawn_sensor)


## A row of balls at some height over or in a box, which is named "hub". The first step has run.
func _crowd(count: int, is_sensor: bool, height: float) -> KitWorld2D:
	var world := new_world()
	world.auto_step = false
	world.threads = 1
	var hub := KitBoxCollider2D.new()
	hub.size = Vector2(count * 30.0 + 100.0, 100)
	hub.sensor = is_sensor
	world.spawn([hub], Vector2(0, 50)).name = "hub"
	var places := PackedVector2Array()
	for i in count:
		places.append(Vector2((i - count / 2.0) * 30.0, height))
	world.spawn_batch([KitRigidBody2D.new(), KitCircleCollider2D.new()], places)
	world.step(1.0 / 60.0)
	return world

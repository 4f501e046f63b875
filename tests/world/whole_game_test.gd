extends "world_case.gd"
## Seeded games that use children, timers, paths, steering, walls, looks and queries all at once.
## Each is played in several ways, which must end alike.

const WALL := 1
const CREEP := 2
const STEPS := 150


class Vitals:
	extends KitData
	@export var points := 6.0
	@export var max_points := 6.0


class Slow:
	extends KitData
	@export var factor := 0.5


## Sends out creeps, and now and then rearranges some of them.
class Director:
	extends KitBehaviour

	var dice := RandomNumberGenerator.new()

	func start(seed_value: int):
		dice.seed = seed_value
		entity.every(0.05, send_creep)
		entity.every(0.11, meddle)

	func send_creep():
		var motion := KitMotion2D.new()
		motion.hit_radius = 6.0
		motion.collision_layer = CREEP
		motion.collision_mask = 0
		var bar := KitProgressBar2D.new()
		bar.value_field = &"points"
		var parts := [Vitals.new(), motion, KitSprite2D.new(), bar]
		if dice.randf() < 0.5:
			var follow := KitPathFollow2D.new()
			follow.curve = load("res://world/whole_game_curve.tres")
			follow.speed = dice.randf_range(100, 400)
			follow.loop = false
			parts.append(follow)
		else:
			var steering := KitSteering2D.new()
			# A save holds neither the whims of a wanderer nor how far a flow field has come.
			steering.mode = dice.randi_range(0, 3 if world.has_meta("physics") else 1)
			steering.target = entity
			steering.cohesion = dice.randf()
			motion.separation_radius = 6.0
			motion.solid_mask = WALL
			motion.on_solid = dice.randi_range(0, 1)
			parts.append(steering)
		var creep := world.spawn(parts, place())
		var pack := creep.spawn_child([KitSprite2D.new()], Vector2(8, 0))
		if world.has_meta("physics") and dice.randf() < 0.3:
			var crate := world.spawn([KitRigidBody2D.new(), KitBoxCollider2D.new()], place())
			crate.spawn_child([KitCircleCollider2D.new()], Vector2(15, 0))
			pack.add_component(KitCircleCollider2D.new())

	func place() -> Vector2:
		return Vector2(dice.randf_range(-200, 200), dice.randf_range(-200, 80))

	func meddle():
		var all := world.query([KitSprite2D]).with_disabled().entities()
		var one: KitEntity = all[dice.randi() % all.size()]
		var other: KitEntity = all[dice.randi() % all.size()]
		match dice.randi() % 5:
			0, 1:
				one.enabled = not one.enabled
			2:
				if one != other and one.get_children().is_empty():
					one.parent = other
			3:
				one.transform.local_rotation += 1.0
			4:
				one.transform.local_scale = Vector2(dice.randi_range(-1, 2), 1)


class Tower:
	extends KitBehaviour

	var kills := 0

	func _on_create():
		entity.spawn_child([KitSprite2D.new()], Vector2(0, -10))
		entity.every(0.13, fire)

	func fire():
		var creeps := world.query([Vitals])
		var target := creeps.within(transform.position, 150.0).min_by(Vitals, &"points")
		if not target:
			return
		target.add_component_for(Slow.new(), 0.3)
		target.get_component(KitSprite2D).flash(Color.WHITE, 0.1)
		creeps.within(target.transform.position, 25.0).add(Vitals, &"points", -1.5)
		world.query([Slow, KitPathFollow2D]).fill(KitPathFollow2D, &"speed_scale", 0.5)
		var dead := creeps.where(Vitals, &"points", 0.0, KitQuery.LESS_EQUAL)
		kills += dead.count()
		dead.despawn_all()

		var shot := KitMotion2D.new()
		shot.lifetime = 0.5
		shot.fade_time = 0.2
		shot.collision_layer = 0
		shot.collision_mask = CREEP
		if world.has_meta("physics"):
			shot.hit_radius = 2.0
			shot.max_hits = 2
		var homing := KitSteering2D.new()
		homing.target_mask = CREEP
		world.spawn([shot, homing, KitLabel2D.new()], transform.position)


## An empty world with the game's own connections.
func stage(with_physics: bool) -> KitWorld2D:
	var made := new_world()
	if with_physics:
		made.set_meta("physics", true)
	made.path_finished.connect(func(creep): creep.despawn())
	return made


func start_game(seed_value: int, with_physics: bool) -> KitWorld2D:
	world = stage(with_physics)
	ground()
	world.spawn([make(KitBoxCollider2D, {size = Vector2(16, 160)})], Vector2(60, -40))
	var director := world.spawn([Director.new(), KitFlowField2D.new()], Vector2(120, -30))
	director.get_component(Director).start(seed_value)
	for x in [-120, 0, 120]:
		world.spawn([Tower.new()], Vector2(x, -100))
	return world


func play(game: KitWorld2D, count: int):
	for i in count:
		game.step(TICK)


func test_replay_from_a_snapshot_or_its_bytes_ends_as_the_game_did():
	for seed_value in 6:
		var game := start_game(seed_value, true)
		play(game, 20 + seed_value * 13)
		var snapshot := game.snapshot()
		play(game, STEPS)
		var ending := game.checksum()
		check(Array(game.query([Tower]).read(Tower, &"kills")).max() > 0, "some creep was killed")
		game.restore(snapshot)
		play(game, STEPS)
		check_eq(game.checksum(), ending, "a restore of seed %d" % seed_value)
		var other := stage(true)
		other.restore(KitSnapshot.from_bytes(snapshot.to_bytes()))
		play(other, STEPS)
		check_eq(other.checksum(), ending, "the bytes of seed %d" % seed_value)


func test_looking_at_a_game_does_not_change_it():
	for seed_value in 4:
		var game := start_game(seed_value, true)
		var start := game.snapshot()
		play(game, STEPS)
		var ending := game.checksum()
		game.restore(start)
		game.query([Vitals]).within(Vector2.ZERO, 90.0).entered.connect(func(_entity): pass)
		game.collision_started.connect(func(_contact): pass)
		for step in STEPS:
			game.step(TICK)
			var point := Vector2(step * 3 - 200, -50)
			game.pick(point)
			game.raycast(point, point + Vector2(90, 200))
			game.query([KitMotion2D]).within(point, 40.0).count()
			game.query([KitSteering2D]).where(KitSteering2D, &"target", game.pick(point)).count()
			if step % 25 == 0:
				game.to_data()
				await frames(1)
		check_eq(game.checksum(), ending, "seed %d" % seed_value)


func test_game_at_four_times_the_speed_ends_as_one_that_ran_four_times_as_long():
	var game := start_game(9, true)
	var start := game.snapshot()
	var endings := []
	for speed in [1, 4]:
		game.restore(start)
		game.speed_scale = speed
		await physics_frames(1)
		game.auto_step = true
		await physics_frames(160 / speed)
		game.auto_step = false
		endings.append(game.checksum())
	check(game.entity_count() > 20)
	check_eq(endings[1], endings[0])


func test_loaded_game_without_bodies_goes_on_as_the_saved_one():
	for seed_value in 6:
		var game := start_game(seed_value, false)
		play(game, 20 + seed_value * 13)
		var loaded := stage(false)
		var result = loaded.from_data(game.to_data())
		check(result.ok, result.message)
		play(game, STEPS)
		play(loaded, STEPS)
		var places := func(it):
			return it.query([]).with_disabled().read(KitTransform2D, &"position")
		check_eq(places.call(loaded), places.call(game), "seed %d" % seed_value)

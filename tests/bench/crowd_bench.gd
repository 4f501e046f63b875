extends "world_case.gd"
## Entities without rigid bodies against nodes. A figure is the mean of whole frames.

const ENEMY := 2
const BULLET := 4
const RADIUS := 8.0

## How many hits the world has reported, and how many the areas have.
var hits := [0, 0]


class Mover:
	extends Node2D
	var sprites: Array[Sprite2D] = []
	var velocities := PackedVector2Array()

	func _physics_process(delta: float):
		for i in sprites.size():
			sprites[i].position += velocities[i] * delta


class Arena:
	extends Node2D
	var enemies: Array[Area2D] = []
	var bullets: Array[Area2D] = []
	var velocities := PackedVector2Array()

	func _physics_process(delta: float):
		for enemy in enemies:
			var push := Vector2.ZERO
			for other in enemy.get_overlapping_areas():
				var apart := enemy.position - other.position
				push += apart.normalized() * (2.0 * RADIUS - apart.length())
			enemy.position += push * 0.25 - enemy.position.normalized() * 30.0 * delta
		for i in bullets.size():
			bullets[i].position += velocities[i] * delta


func scatter(count: int, reach: float) -> PackedVector2Array:
	var points := PackedVector2Array()
	for i in count:
		points.append(Vector2.from_angle(randf() * TAU) * sqrt(randf()) * reach)
	return points


func moving_sprites(scale: int) -> float:
	seed(1)
	var world := new_world()
	var batch := world.spawn_batch([KitMotion2D.new(), sprite()], scatter(100000 * scale, 500))
	batch.write(KitMotion2D, "velocity", scatter(100000 * scale, 100))
	return await frames_of(world, 300)


func bench_moving_sprites():
	var ours := await moving_sprites(1)
	seed(1)
	var positions := scatter(100000, 500)
	var velocities := scatter(100000, 100)
	var mover = make(Mover, {velocities = velocities})
	for position in positions:
		mover.sprites.append(make(Sprite2D, {texture = texture, position = position}))
		mover.add_child(mover.sprites[-1])
	add_child(mover)
	report_faster("100,000 moving sprites, against Sprite2D", ours, await frames_of(mover, 60), 15)


func area(arena: Arena, position: Vector2, radius: float, layer: int) -> Area2D:
	var made = make(Area2D, {position = position, collision_layer = layer, collision_mask = ENEMY})
	made.add_child(make(CollisionShape2D, {shape = make(CircleShape2D, {radius = radius})}))
	made.add_child(make(Sprite2D, {texture = texture}))
	arena.add_child(made)
	return made


## A larger crowd has as much room for each.
func enemies_and_bullets(scale: int) -> float:
	seed(1)
	var enemies := scatter(5000 * scale, 800 * sqrt(scale))
	var bullets := scatter(2000 * scale, 800 * sqrt(scale))
	var velocities := scatter(2000 * scale, 400)
	var world := new_world()
	var enemy = make(KitMotion2D, {hit_radius = RADIUS, separation_radius = RADIUS})
	enemy.collision_layer = ENEMY
	enemy.collision_mask = 0
	var bullet = make(
		KitMotion2D, {hit_radius = 2.0, collision_layer = BULLET, collision_mask = ENEMY}
	)
	var crowd := world.spawn_batch([enemy, sprite()], enemies)
	world.spawn_batch([bullet, sprite()], bullets).write(KitMotion2D, "velocity", velocities)
	world.collision_started.connect(func(_contact): hits[0] += 1)
	var steer := func():
		var headings: PackedVector2Array = crowd.read(KitTransform2D, &"position")
		for i in headings.size():
			headings[i] = headings[i].normalized() * -30.0
		crowd.write(KitMotion2D, &"velocity", headings)
	get_tree().physics_frame.connect(steer)
	var ours := await frames_of(world, 120)
	get_tree().physics_frame.disconnect(steer)
	return ours


## Enemies press towards the centre while bullets fly through them. On both sides GDScript steers
## the enemies on every tick, and handles every hit.
func bench_enemies_and_bullets():
	var ours := await enemies_and_bullets(1)
	seed(1)
	var enemies := scatter(5000, 800)
	var bullets := scatter(2000, 800)
	var velocities := scatter(2000, 400)
	var arena = make(Arena, {velocities = velocities})
	for position in enemies:
		arena.enemies.append(area(arena, position, RADIUS, ENEMY))
	for position in bullets:
		arena.bullets.append(area(arena, position, 2.0, BULLET))
		arena.bullets[-1].area_entered.connect(func(_area): hits[1] += 1)
	add_child(arena)
	var baseline := await frames_of(arena, 120)
	check(hits[0] > hits[1] * 0.7 and hits[1] > 0, "both sides have their hits: %s" % [hits])
	report_faster("5,000 enemies and 2,000 bullets, against Area2D", ours, baseline, 10)


func bench_tenfold():
	report_tenfold("the moving sprites", moving_sprites)
	report_tenfold("the enemies and bullets", enemies_and_bullets)

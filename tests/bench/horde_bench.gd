extends "world_case.gd"
## Hordes and bullets among tiles, and crowds that are hard to search.

const TILE := 32
const WALL := 1
const ENEMY := 2
const RADIUS := 6.0
const SPEED := 90.0
const NEIGHBOURS: Array[Vector2i] = [Vector2i.LEFT, Vector2i.RIGHT, Vector2i.UP, Vector2i.DOWN]

var layer: TileMapLayer
## The level is this many tiles wide and high.
var side := 0
var dice := RandomNumberGenerator.new()


## Enemies as a game builds them from nodes. They keep apart by colliding with each other.
class NodeHorde:
	extends Node2D
	var layer: TileMapLayer
	var player: Callable
	var enemies: Array[CharacterBody2D] = []
	var flow := {}
	var goal := Vector2i.MAX

	func _physics_process(_delta: float):
		var cell := layer.local_to_map(player.call())
		if cell != goal:
			goal = cell
			_flood()
		for enemy in enemies:
			var next: Vector2 = flow.get(layer.local_to_map(enemy.position), enemy.position)
			enemy.velocity = enemy.position.direction_to(next) * SPEED
			enemy.move_and_slide()

	func _flood():
		flow = {goal: layer.map_to_local(goal)}
		var queue: Array[Vector2i] = [goal]
		for cell in queue:
			for step in NEIGHBOURS:
				if not flow.has(cell + step) and layer.get_cell_source_id(cell + step) < 0:
					flow[cell + step] = layer.map_to_local(cell)
					queue.append(cell + step)


## Rooms of three by three tiles, with two of every five walls between them.
func build_maze(parent: Node, scale: int):
	dice.seed = 1
	side = roundi(32 * sqrt(scale)) * 4 + 1
	var tile_set = make(TileSet, {tile_size = Vector2i(TILE, TILE)})
	tile_set.add_physics_layer()
	var atlas = make(TileSetAtlasSource, {texture_region_size = Vector2i(8, 8), texture = texture})
	tile_set.add_source(atlas, 0)
	atlas.create_tile(Vector2i.ZERO)
	var data: TileData = atlas.get_tile_data(Vector2i.ZERO, 0)
	data.add_collision_polygon(0)
	var corners := [Vector2(-1, -1), Vector2(1, -1), Vector2(1, 1), Vector2(-1, 1)]
	data.set_collision_polygon_points(0, 0, corners.map(func(it): return it * TILE / 2.0))
	layer = make(TileMapLayer, {tile_set = tile_set})
	for y in range(0, side, 4):
		for x in range(0, side, 4):
			layer.set_cell(Vector2i(x, y), 0, Vector2i.ZERO)
			for along: Vector2i in [Vector2i.RIGHT, Vector2i.DOWN]:
				var is_border := (y if along.x else x) % (side - 1) == 0
				if (x if along.x else y) < side - 1 and (is_border or dice.randf() < 0.4):
					for i in range(1, 4):
						layer.set_cell(Vector2i(x, y) + along * i, 0, Vector2i.ZERO)
	if parent is KitWorld2D:
		layer.collision_enabled = false
		layer.add_child(KitTileMapCollider2D.new())
	parent.add_child(layer)


func places_in_rooms(count: int) -> PackedVector2Array:
	var places := PackedVector2Array()
	for i in count:
		var room := Vector2(dice.randi() % (side >> 2), dice.randi() % (side >> 2)) * 4
		places.append(
			(room + Vector2(dice.randf(), dice.randf()) * 2.5 + Vector2.ONE * 1.25) * TILE
		)
	return places


## The player runs circles in the room in the middle.
func player_place() -> Vector2:
	var centre := Vector2.ONE * ((side >> 3) * 4 + 2.5) * TILE
	return centre + Vector2.from_angle(Engine.get_physics_frames() * 0.08) * TILE


func count_in_walls(crowd: KitQuery) -> int:
	var count := 0
	for place: Vector2 in crowd.read(KitTransform2D, &"position"):
		count += int(layer.get_cell_source_id(layer.local_to_map(place)) >= 0)
	return count


## The time of each frame of a chase, sorted. With `stage` at "prepare" there are none.
func chase(scale: int, digs: bool, stage: String) -> Array[float]:
	var world := new_world()
	build_maze(world, scale)
	var field = make(KitFlowField2D, {cell_size = TILE, radius = (side + 8) * TILE / 2.0})
	var player := world.spawn([field], player_place())
	var motion := {hit_radius = RADIUS, separation_radius = RADIUS, solid_mask = WALL}
	motion.merge({collision_layer = ENEMY, collision_mask = 0})
	var steering := {mode = KitSteering2D.FOLLOW_FIELD, target = player, max_speed = SPEED}
	steering.arrive_radius = 0.0
	var parts := [make(KitMotion2D, motion), make(KitSteering2D, steering), sprite()]
	var horde := world.spawn_batch(parts, places_in_rooms(10000 * scale))
	var inner := Rect2i(1, 1, side - 2, side - 2)
	var walls := layer.get_used_cells().filter(func(it): return inner.has_point(it))
	await frames(40 if stage else 60)
	var times: Array[float] = []
	for frame in {"": 300, "work": 10, "prepare": 0}[stage]:
		var start := Time.get_ticks_usec()
		player.transform.position = player_place()
		if digs:
			layer.erase_cell(walls[dice.randi() % walls.size()])
		await frames(1)
		times.append((Time.get_ticks_usec() - start) / 1000.0)
		if frame % 30 == 29:
			check(count_in_walls(horde) == 0, "enemies inside a wall")
	world.free()
	times.sort()
	return times


func mean(times: Array[float]) -> float:
	return times.reduce(func(sum, time): return sum + time, 0.0) / maxi(times.size(), 1)


func maze(scale: int, stage := "") -> float:
	return mean(await chase(scale, false, stage))


func dug_maze(scale: int, stage := "") -> float:
	return mean(await chase(scale, true, stage))


## Whole frames, with a sprite on each enemy. The nodes' flow field is a flood fill in GDScript,
## made again when the player enters another tile.
func bench_maze():
	var ours := await maze(1)
	var horde = make(NodeHorde, {player = player_place})
	build_maze(horde, 1)
	horde.layer = layer
	var circle = make(CircleShape2D, {radius = RADIUS})
	for place in places_in_rooms(10000):
		var enemy := body_node(circle, CharacterBody2D) as CharacterBody2D
		enemy.position = place
		enemy.motion_mode = CharacterBody2D.MOTION_MODE_FLOATING
		enemy.collision_layer = ENEMY
		enemy.collision_mask = WALL | ENEMY
		horde.enemies.append(enemy)
		horde.add_child(enemy)
	add_child(horde)
	var work := "10,000 enemies chase through a maze, against CharacterBody2D"
	report_faster(work, ours, await frames_of(horde, 30), 20)


func bench_digging():
	var times := await chase(1, true, "")
	var work := "the chase while a tile is dug each frame: 99th percentile against the median"
	report_cost(work, times[floori(times.size() * 0.99)], times[times.size() >> 1], 2)


func bullets(scale: int, stage := "", solid_mask := WALL, is_drawn := true) -> float:
	var world := new_world()
	build_maze(world, scale)
	var motion := {hit_radius = 2.0, solid_mask = solid_mask, on_solid = KitMotion2D.BOUNCE}
	var parts := [make(KitMotion2D, motion)] + ([sprite()] if is_drawn else [])
	var shots := world.spawn_batch(parts, places_in_rooms(100000 * scale))
	var velocities := PackedVector2Array()
	for i in shots.count():
		velocities.append(Vector2.from_angle(dice.randf() * TAU) * 300)
	shots.write(KitMotion2D, &"velocity", velocities)
	await frames(10)
	var time := await frame_ms({"": 120, "work": 5, "prepare": 0}[stage])
	if solid_mask and not stage:
		check(count_in_walls(shots) == 0, "bullets inside a wall")
	world.free()
	return time if stage != "prepare" else 0.0


## Whole frames. The bullets fly at 300 px/s, and those of the baseline pass through the same level.
func bench_bouncing_bullets():
	for is_drawn in [true, false]:
		var ours := bullets.bind(1, "", WALL, is_drawn)
		var times := await best_of(2, ours, bullets.bind(1, "", 0, is_drawn))
		var kind := "with sprites" if is_drawn else "without sprites"
		report_cost("100,000 bullets %s bounce, against flying free" % kind, times[0], times[1], 3)


func world_with_pile(scale: int) -> KitWorld2D:
	var world := new_world({auto_step = false})
	var places := PackedVector2Array()
	places.resize(10000 * scale)
	world.spawn_batch([make(KitMotion2D, {separation_radius = RADIUS})], places)
	return world


func step_ms(world: KitWorld2D, repeats: int) -> float:
	return median_ms(world.step.bind(1.0 / 60.0), repeats)


func pile(scale: int, stage := "") -> float:
	var world := world_with_pile(scale)
	var time := 0.0 if stage == "prepare" else step_ms(world, 1) + step_ms(world, 1)
	world.free()
	return time


## The slowest of the first three steps, against the median of thirty that come a second later.
func bench_one_spot():
	var first := INF
	var later := INF
	for turn in 3:
		var world := world_with_pile(1)
		first = minf(first, [1, 1, 1].map(func(it): return step_ms(world, it)).max())
		step_ms(world, 60)
		later = minf(later, step_ms(world, 30))
		world.free()
	report_cost("10,000 separating movers on one spot: the first steps", first, later, 5)


## One in five has the `odd` properties, and a larger crowd has as much room for each.
func mixed_crowd_ms(count: int, usual: Dictionary, odd: Dictionary) -> float:
	dice.seed = 1
	var world := new_world({auto_step = false})
	world.collision_started.connect(func(_contact): pass)
	for i in count:
		var motion = make(KitMotion2D, odd if i % 5 == 0 else usual)
		motion.velocity = motion.velocity.rotated(dice.randf() * TAU)
		world.spawn([motion], Vector2(dice.randf(), dice.randf()) * sqrt(count) * 130)
	var time := step_ms(world, 5)
	world.free()
	return time


func bench_mixed_crowds():
	var slow := {hit_radius = 2.0, velocity = Vector2(60, 0)}
	var kinds := {
		"very fast": [slow, slow.merged({velocity = Vector2(12000, 0)}, true)],
		"very large": [{separation_radius = 4.0}, {separation_radius = 80.0}],
	}
	for kind in kinds:
		var times := [20000, 2000].map(mixed_crowd_ms.bindv(kinds[kind]))
		report_cost("ten times the movers, of which some are %s" % kind, times[0], times[1], 15)


func rays_ms(bullet_count: int) -> float:
	var world := new_world({auto_step = false})
	build_maze(world, 1)
	var bullet = make(KitMotion2D, {hit_radius = 3.0, collision_layer = ENEMY})
	world.spawn_batch([bullet], places_in_rooms(bullet_count))
	var look := func():
		for i in 200:
			world.raycast(Vector2(80, 80 + i * 5), Vector2(1200, 900 - i * 4), WALL)
	var best := INF
	for turn in 8:
		world.step(1.0 / 60.0)
		best = minf(best, median_ms(look, 1))
	world.free()
	return best


func bench_masked_rays():
	report_cost(
		"200 rays among 20,000 bullets that their mask leaves out", rays_ms(20000), rays_ms(0), 1.5
	)


func bench_tenfold():
	report_tenfold("the enemies in the maze", maze)
	report_tenfold("the enemies in the maze that is dug", dug_maze)
	report_tenfold("the bouncing bullets", bullets)
	report_tenfold("the movers on one spot", pile)


func bench_tenfold_instructions():
	report_instructions("ten times the enemies in the maze", maze, 1, 10, 12)
	report_instructions("ten times the enemies in the maze that is dug", dug_maze, 1, 10, 12)
	report_instructions("ten times the bouncing bullets", bullets, 1, 10, 12)
	report_instructions("ten times the movers on one spot", pile, 1, 10, 12)

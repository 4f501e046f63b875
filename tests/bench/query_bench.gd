extends "world_case.gd"
## What searching, listening and adding cost, and how that grows with the world.

const DELTA := 1.0 / 60


class Creep:
	extends KitData
	@export var progress := 0.0
	var target: KitEntity


## A world of entities 10 px apart, which are as dense at any count.
func creeps(count: int, components := []) -> KitQuery:
	var world := new_world({auto_step = false, gravity = Vector2.ZERO})
	var batch := world.spawn_batch([Creep.new()] + components, grid(count, int(sqrt(count)), 10))
	batch.write(Creep, &"progress", PackedFloat64Array(range(count)))
	return world.query([Creep])


## Gives the time of some turns of `work`, after as many as it takes to build any index.
func turns(work: Callable, count: int, stage: String) -> float:
	for turn in 20:
		work.call(turn)
	var run := func():
		for turn in count:
			work.call(turn)
	return median_ms(run, 1) if stage == "work" else 0.0


## Between two searches, one of the entities in range moves and a shot is spawned.
func picking(count: int, stage: String) -> float:
	var all := creeps(count)
	var world := all.first().world
	var tower := Vector2(0, -150)
	var runner := all.within(tower, 40).first().transform
	check(all.within(tower, 40).count() in range(45, 56))
	var pick := func(turn: int):
		runner.position = tower + Vector2(turn % 20, 0)
		world.spawn([]).despawn()
		check(all.within(tower, 40).max_by(Creep, &"progress") != null)
	return turns(pick, 5000, stage)


## Between two searches, one entity takes another target.
func asking_who_targets(count: int, stage: String) -> float:
	var all := creeps(count)
	var entities := all.entities()
	var targets := range(count).map(func(row): return entities[row % int(count / 10.0)])
	all.write(Creep, &"target", targets)
	var fickle: Creep = entities[1].get_component(Creep)
	var ask := func(turn: int):
		fickle.target = entities[1 + turn % 2]
		check(all.where(Creep, &"target", entities[0]).count() == 10)
	return turns(ask, 20000, stage)


## Each of the 100 refers to one of the others.
func adding(count: int, stage: String) -> float:
	var world := creeps(count).first().world
	var part := creeps(100, [sprite(), KitCircleCollider2D.new()])
	part.fill(Creep, &"target", part.first())
	var data := part.to_data()
	var add := func(turn: int): world.add_from_data(data, Vector2(turn, 0)).data.despawn_all()
	return turns(add, 100, stage)


func bench_within_and_max_by():
	var work := "within and max_by with 50 in range, among 100,000 against 1,000"
	report_instructions(work, picking, 1000, 100000, 2)


func bench_where_on_an_entity_field():
	var work := "where on an entity field with 10 matches, among 100,000 against 1,000"
	report_instructions(work, asking_who_targets, 1000, 100000, 2)


func bench_add_from_data():
	var work := "add_from_data of 100 entities, into 100,000 against 1,000"
	report_instructions(work, adding, 1000, 100000, 2)


## Each frame is a step and a pick for each tower. The baseline reads each column once a frame.
func bench_towers_among_moving_creeps():
	var all := creeps(5000, [KitMotion2D.new()])
	var world := all.first().world
	var towards := func(row: int): return Vector2.from_angle(row) * 60
	all.write(KitMotion2D, &"velocity", range(5000).map(towards))
	var towers := grid(100, 10, 70)
	var with_queries := func():
		for frame in 30:
			world.step(DELTA)
			for tower in towers:
				all.within(tower, 40).max_by(Creep, &"progress")
	var with_loops := func():
		world.step(DELTA)
		var positions: PackedVector2Array = all.read(KitTransform2D, &"position")
		var progress: PackedFloat64Array = all.read(Creep, &"progress")
		for tower in towers:
			var best := -1.0
			for row in positions.size():
				if positions[row].distance_squared_to(tower) <= 1600.0:
					best = maxf(best, progress[row])
	var ours := median_ms(with_queries, 3) / 30
	var work := "100 towers pick among 5,000 moving creeps, against a loop over the columns"
	report_faster(work, ours, median_ms(with_loops, 3), 20)


func bench_waiting_for_deaths():
	var all := creeps(100000)
	var world := all.first().world
	all.where(Creep, &"progress", 0, KitQuery.LESS).entered.connect(func(it): it.despawn())
	var look := func():
		for progress: float in all.read(Creep, &"progress"):
			if progress < 0:
				return
	var times := await best_of(5, median_ms.bind(world.step.bind(DELTA)), median_ms.bind(look))
	var work := "a step that listens for deaths among 100,000, against a loop over the column"
	report_faster(work, times[0], times[1], 2)


## 2,000 bullets overlap anew in each step, and the game wants to hear of none of those hits.
func bench_watch_collisions():
	var timers := []
	for is_watched in [true, false]:
		var bullet = make(KitMotion2D, {hit_radius = 3.0, velocity = Vector2(600, 0)})
		var world := new_world({auto_step = false})
		world.spawn_batch([make(KitMotion2D, {hit_radius = 1.0})], grid(2000, 200, 10))
		world.spawn_batch([bullet], grid(2000, 200, 10))
		var on_hit := func(contact: KitContact2D):
			check(not contact.entity.has_component(Creep) or contact.other.has_component(Creep))
		if is_watched:
			world.query([Creep]).watch_collisions(world.query([])).started.connect(on_hit)
		else:
			world.collision_started.connect(on_hit)
		timers.append(median_ms.bind(world.step.bind(DELTA), 3))
	var best := await best_of(3, timers[0], timers[1])
	var work := "a step with 2,000 hits that a watch filters, against a test in a handler"
	report_faster(work, best[0], best[1], 1)


## No loop over a query can cost less than the engine's way through `_iter_next` and `_iter_get`.
func bench_the_engines_own_iterator():
	var container := PackedDataContainer.new()
	container.pack(range(1000))
	var level := new_level()
	for index in 1000:
		level.add_child(Node2D.new())
		level.get_child(index).add_child(Sprite2D.new(), true)
	var nodes := level.get_children()
	var over_container := func():
		for item in container:
			pass
	var over_nodes := func():
		for node in nodes:
			node.get_node(^"Sprite2D").flip_h = true
	var best := await best_of(9, median_ms.bind(over_container), median_ms.bind(over_nodes))
	var work := "an empty loop over an iterator of the engine's, against nodes and get_node"
	report_figure(work, best[0] / best[1], "times the cost")

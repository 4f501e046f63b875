extends "world_case.gd"
## A game's own data in GDScript. The two sides of a figure take turns, and their best times count.

const TURNS := 50
const DELTA := 1.0 / 60.0


class Health:
	extends KitData
	@export var points := 3.0
	@export var regeneration := 0.5
	@export var hits := 0


class HealthObject:
	extends KitComponent
	@export var points := 3.0
	@export var regeneration := 0.5
	@export var hits := 0


func places(count: int) -> PackedVector2Array:
	var points := PackedVector2Array()
	points.resize(count)
	return points


func crowd(type: GDScript, count: int) -> KitQuery:
	var world := new_world({auto_step = false})
	world.spawn_batch([type.new()], places(count))
	return world.query([type])


func components(query: KitQuery, type: GDScript) -> Array:
	return query.entities().map(func(it): return it.get_component(type))


func compare(ours: Callable, baseline: Callable) -> Array[float]:
	return await best_of(TURNS, median_ms.bind(ours, 1), median_ms.bind(baseline, 1))


func regenerate(points: PackedFloat64Array, regeneration: PackedFloat64Array):
	for i in points.size():
		points[i] += regeneration[i] * DELTA


func regenerate_columns(query: KitQuery, type: GDScript):
	var points: PackedFloat64Array = query.read(type, &"points")
	regenerate(points, query.read(type, &"regeneration"))
	query.write(type, &"points", points)


## The loop alone, over arrays that are not the world's.
func plain_loop(query: KitQuery) -> Callable:
	var columns := [&"points", &"regeneration"].map(func(it): return query.read(Health, it))
	return regenerate.bindv(columns)


## Two columns are read, a loop changes one, and that is written back.
func bench_data_columns():
	var query := crowd(Health, 10000)
	var work := "read, loop and write 10,000 KitData%s, against packed arrays"
	var times := await compare(regenerate_columns.bind(query, Health), plain_loop(query))
	report_cost(work % "", times[0], times[1], 1.5)
	var held := components(query, Health)
	times = await compare(regenerate_columns.bind(query, Health), plain_loop(query))
	check(held[-1].points > 3.0)
	report_cost(work % " whose proxies are held", times[0], times[1], 1.5)


func bench_object_columns():
	var query := crowd(HealthObject, 10000)
	var entities := query.entities()
	var loop := func():
		for entity in entities:
			var health: HealthObject = entity.get_component(HealthObject)
			health.points += health.regeneration * DELTA
	var times := await compare(regenerate_columns.bind(query, HealthObject), loop)
	report_cost("read and write 10,000 KitComponents, against get_component", times[0], times[1], 1)


func bench_proxy_access():
	var proxy: Health = components(crowd(Health, 1), Health)[0]
	var object := HealthObject.new()
	var through_proxy := func():
		for i in 100000:
			proxy.hits += 1
	var on_object := func():
		for i in 100000:
			object.hits += 1
	var times := await compare(through_proxy, on_object)
	check(proxy.hits == object.hits)
	report_cost(
		"hits += 1 through a proxy 100,000 times, against an object", times[0], times[1], 1.5
	)


func bench_add_field():
	var query := crowd(Health, 100000)
	var add := func(): query.add_field(Health, &"points", &"regeneration", DELTA)
	var times := await compare(add, plain_loop(query))
	report_faster("add_field on 100,000, against a loop over packed arrays", times[0], times[1], 20)


func spawn_ms(templates: Array) -> float:
	var world := new_world({auto_step = false})
	var time := median_ms(world.spawn_batch.bind(templates, places(100000)), 1)
	world.free()
	return time


func bench_spawning_data():
	var times := await best_of(TURNS, spawn_ms.bind([Health.new()]), spawn_ms.bind([]))
	report_cost("spawning 100,000 with a KitData, against without", times[0], times[1], 2)


## Each side fetches a sprite and sets a property of it.
func bench_query_loop():
	var query := new_world().spawn_batch([KitSprite2D.new()], places(1000))
	var level := new_level()
	for i in 1000:
		level.add_child(Node2D.new())
		level.get_child(i).add_child(Sprite2D.new(), true)
	var nodes := level.get_children()
	var over_entities := func():
		for entity: KitEntity in query:
			entity.get_component(KitSprite2D).flip_h = true
	var over_nodes := func():
		for node in nodes:
			node.get_node(^"Sprite2D").flip_h = true
	var times := await compare(over_entities, over_nodes)
	report_cost("a loop over a query of 1,000, against nodes and get_node", times[0], times[1], 3)


## Every entity is despawned from one collision callback.
func blast(scale: int) -> float:
	var world := new_world({auto_step = false})
	var victims := world.spawn_batch([], places(10000 * scale)).entities()
	world.spawn([KitBoxCollider2D.new()])
	world.spawn([KitRigidBody2D.new(), KitCircleCollider2D.new()])
	var despawn_all := func(_contact):
		for victim in victims:
			victim.despawn()
	world.collision_started.connect(despawn_all, CONNECT_ONE_SHOT)
	var time := median_ms(world.step.bind(DELTA), 1)
	check(world.entity_count() == 2)
	return time


func bench_tenfold():
	report_tenfold("the despawns in a callback", blast)

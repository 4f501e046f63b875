extends "world_case.gd"
## The state of script components, against the least that a game's own GDScript would do for it.

const COUNT := 10_000
const VARIABLES: Array[StringName] = [&"points", &"speed", &"home", &"title", &"keys"]


class Stats:
	extends KitComponent
	@export var points := 10
	@export var speed := 1.5
	@export var home := Vector2.ONE
	@export var title := "orc"
	@export var keys: Array[int] = [1, 2]


func crowd() -> KitWorld2D:
	var world := new_world({auto_step = false})
	world.spawn_batch([Stats.new()], grid(COUNT, 100, 10))
	return world


## The variables of each component, as a list of copies.
func copy_by_hand(query: KitQuery) -> Array:
	var copies := []
	for entity in query:
		var stats: Stats = entity.get_component(Stats)
		copies.append([stats.points, stats.speed, stats.home, stats.title, stats.keys.duplicate()])
	return copies


func roll_back_by_hand(query: KitQuery):
	var copies := copy_by_hand(query)
	var row := 0
	for entity in query:
		var stats: Stats = entity.get_component(Stats)
		for index in VARIABLES.size():
			stats.set(VARIABLES[index], copies[row][index])
		row += 1


func bench_checksum():
	var world := crowd()
	var query := world.query([Stats])
	var by_hand := func(): hash(var_to_bytes(copy_by_hand(query)))
	var best := await best_of(3, median_ms.bind(world.checksum, 5), median_ms.bind(by_hand, 5))
	report_cost("checksum of 10,000 script components, against a loop", best[0], best[1], 1)


func bench_snapshot_and_restore():
	var world := crowd()
	var ours := func(): world.restore(world.snapshot())
	var by_hand := roll_back_by_hand.bind(world.query([Stats]))
	var best := await best_of(3, median_ms.bind(ours, 5), median_ms.bind(by_hand, 5))
	report_cost(
		"snapshot plus restore of 10,000 script components, against a loop", best[0], best[1], 2
	)


func bench_data():
	var world := crowd()
	var data := world.to_data()
	report_figure("to_data of 10,000 script components", median_ms(world.to_data, 5))
	report_figure("from_data of 10,000 script components", median_ms(world.from_data.bind(data), 5))

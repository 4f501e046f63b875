extends "world_case.gd"
## What entity nodes and timers cost while they wait.


class Sleeper:
	extends KitComponent

	func wake():
		pass


## Whole frames with 10,000 nodes that each have a sprite and a mover, in one plain parent.
func frame_of_nodes(velocity: Vector2) -> float:
	var world := new_world()
	var room := Node2D.new()
	world.add_child(room)
	var components := [sprite(), make(KitMotion2D, {velocity = velocity})]
	for place in grid(10000, 100, 10.0):
		room.add_child(make(KitEntity2D, {components = components, position = place}))
	await frames(3)
	return await frames_of(world, 30)


func bench_still_nodes():
	var still := frame_of_nodes.bind(Vector2.ZERO)
	var best := await best_of(3, still, frame_of_nodes.bind(Vector2(30, 40)))
	report_cost("10,000 still KitEntity2D nodes, against moving ones", best[0], best[1], 0.05)


func bench_waiting_timers():
	var worlds := [new_world({auto_step = false}), new_world({auto_step = false})]
	for entity in worlds[0].spawn_batch([Sleeper.new()], grid(100000, 500, 1.0)):
		entity.every(1000.0, entity.get_component(Sleeper).wake)
	var timers := worlds.map(func(it): return median_ms.bind(it.step.bind(1.0 / 60), 101))
	var best := await best_of(5, timers[0], timers[1])
	var work := "a step with 100,000 waiting timers, against an empty world's"
	report_growth(work, best[0] * 1000.0, best[1] * 1000.0, 50.0, "µs")

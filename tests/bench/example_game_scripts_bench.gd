extends "world_case.gd"


## The same code as rust/example-game/src/patrol.rs.
class PatrolNode:
	extends Node2D
	var velocity := Vector2(60, 0)
	var duration := 1.0
	var walked := 0.0

	func _physics_process(delta: float):
		walked += delta
		if walked > duration:
			velocity = -velocity
			walked = 0.0
		position += velocity * delta


## The mean of whole frames.
func bench_native_scripts():
	var best := await best_of(5, native_scripts.bind(1), scripted_nodes)
	report_faster("10,000 native scripts, against nodes", best[0], best[1], 20)


func bench_tenfold():
	report_tenfold("the native scripts", native_scripts)


func native_scripts(scale: int) -> float:
	var world := new_world()
	world.spawn_batch([ClassDB.instantiate("Patrol")], grid(10000 * scale, 100, 10))
	return await frames_of(world, 1000)


func scripted_nodes() -> float:
	var level := new_level()
	for position in grid(10000, 100, 10):
		level.add_child(make(PatrolNode, {position = position}))
	return await frames_of(level, 120)

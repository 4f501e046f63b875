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
	var ours := await native_scripts(1)
	var level := new_level()
	for position in grid(10000, 100, 10):
		level.add_child(make(PatrolNode, {position = position}))
	report_faster("10,000 native scripts, against nodes", ours, await frames_of(level, 200), 20)


func bench_tenfold():
	report_tenfold("the native scripts", native_scripts)


func native_scripts(scale: int) -> float:
	var world := new_world()
	world.spawn_batch([ClassDB.instantiate("Patrol")], grid(10000 * scale, 100, 10))
	return await frames_of(world, 1000)

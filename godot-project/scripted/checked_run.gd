extends Node
## What the steps of a scripted run share. A failed check ends the run with exit code 1.

## For waits on another thread, during which frames pass as fast as they compute.
const PATIENCE_MSEC := 120_000


func _init() -> void:
	process_mode = PROCESS_MODE_ALWAYS


func _check(condition: bool, expectation: String) -> void:
	if not condition:
		push_error("The scripted run expected that %s." % expectation)
		Coroutines.stop_all(self)
		Scenes.quit(1)


## Waits for the game, for at most `seconds` of its own time.
func _expect(co: KitCoroutine, condition: Callable, seconds: float, expectation: String) -> void:
	_check(await co.until(condition, seconds), expectation)


## Waits for a load or a save.
func _expect_soon(co: KitCoroutine, condition: Callable, expectation: String) -> void:
	var deadline := Time.get_ticks_msec() + PATIENCE_MSEC
	await co.until(func() -> bool: return condition.call() or Time.get_ticks_msec() > deadline)
	_check(condition.call(), expectation)


func _reach(co: KitCoroutine, path: String) -> Node:
	var is_there := func() -> bool:
		var scene := get_tree().current_scene
		return scene != null and scene.scene_file_path == path
	await _expect_soon(co, is_there, "%s opens" % path)
	return get_tree().current_scene

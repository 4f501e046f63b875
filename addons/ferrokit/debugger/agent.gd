extends Node
## The game's side of the debugger: Ferrokit's monitors, and the answers to its tab.
##
## The library adds this node only to a debug build that has a debugger attached. It does nothing
## in a frame. Godot reads the monitors once a second.

const Reports := preload("reports.gd")

const CAPTURE := &"ferrokit"

var _monitors: Dictionary[StringName, Callable] = {
	&"Ferrokit/Coroutines": _count_coroutines,
	&"Ferrokit/Pooled Nodes Active": _sum_pools.bind("active"),
	&"Ferrokit/Pooled Nodes Idle": _sum_pools.bind("idle"),
	&"Ferrokit/Pool Misses": _sum_pools.bind("misses"),
	&"Ferrokit/Entities": _sum_worlds.bind(&"entity_count"),
	&"Ferrokit/Awake Bodies": _sum_worlds.bind(&"awake_count"),
	&"Ferrokit/World Step": _sum_worlds.bind(&"get_step_time"),
}


func _enter_tree() -> void:
	EngineDebugger.register_message_capture(CAPTURE, _answer)
	for id in _monitors:
		var is_time := id == &"Ferrokit/World Step"
		var type := Performance.MONITOR_TYPE_TIME if is_time else Performance.MONITOR_TYPE_QUANTITY
		Performance.add_custom_monitor(id, _monitors[id], [], type)


func _exit_tree() -> void:
	EngineDebugger.unregister_message_capture(CAPTURE)
	for id in _monitors:
		Performance.remove_custom_monitor(id)


func _answer(message: String, data: Array) -> bool:
	if message != "report":
		return false
	# The engine also delivers messages in the middle of a long script, which a world may have called.
	_report.call_deferred(data[0], data[1], data[2])
	return true


func _report(page: String, filter: String, selected: Variant) -> void:
	var report: Dictionary
	match page:
		"Coroutines":
			report = Reports.coroutines(get_tree().root, filter)
		"Pools":
			report = Reports.pools(filter)
		"Online":
			report = Reports.sessions(get_tree().root, filter)
		_:
			report = Reports.entities(filter, selected)
	EngineDebugger.send_message("ferrokit:report", [page, report])


func _count_coroutines() -> int:
	return KitCoroutineLauncher._count_all()


func _sum_pools(column: String) -> int:
	var sum := 0
	for pool: Dictionary in KitPools._list_pools():
		sum += pool[column]
	return sum


func _sum_worlds(method: StringName) -> float:
	var sum := 0.0
	for world: Node in KitWorld2D._list_worlds():
		sum += world.call(method)
	return sum

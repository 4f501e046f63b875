extends KitCoroutineLauncher
## The Coroutines autoload: the launcher that lasts for the whole game.


func _init() -> void:
	# Whether a coroutine runs during a pause is then up to its owner alone.
	process_mode = Node.PROCESS_MODE_ALWAYS

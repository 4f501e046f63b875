extends Node
## Plays one round of the tutorial's game, and prints what it saw happen.


func _ready() -> void:
	await get_tree().process_frame
	var main := get_tree().current_scene
	var basket: Node2D = main.get_node("World/Basket")
	var start := basket.position.x
	Input.action_press("ui_right")
	await get_tree().create_timer(0.2).timeout
	Input.action_release("ui_right")
	var has_moved := basket.position.x > start

	await get_tree().create_timer(29.0).timeout
	var seen := PackedStringArray()
	var score: int = main.score
	if has_moved and score > 0:
		seen.append("scored")
	var pool := Pools.get_pool(load("res://popup.tscn"))
	if pool.idle_count() > 0 and pool.idle_count() + pool.active_count() < score:
		seen.append("reused popups")

	# The first change is to the loading screen.
	await get_tree().scene_changed
	var best: int = Saves.load("best").data
	if best >= score:
		seen.append("saved")
	await get_tree().scene_changed
	if get_tree().current_scene.get_node("Score").text == "Score 0, best %d" % best:
		seen.append("restarted")

	var build := "a release build" if OS.has_feature("template_release") else "the editor's build"
	print("Played in %s: %s" % [build, ", ".join(seen)])
	Scenes.quit()

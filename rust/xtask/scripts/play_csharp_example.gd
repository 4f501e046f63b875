extends SceneTree
## Runs right and jumps in the C# example, and prints what came of it.


func _initialize() -> void:
	var example: Node = (load("res://examples/csharp/csharp.tscn") as PackedScene).instantiate()
	root.add_child(example)
	await create_timer(0.2).timeout
	Input.action_press(&"ui_right")
	Input.action_press(&"ui_accept")
	await create_timer(0.5).timeout
	var player: Node2D = example.get_node("World/Player")
	var camera := root.get_camera_2d()
	print("ran: ", player.position.x > 100.0)
	print("jumped: ", player.position.y < -100.0)
	print("followed: ", camera.get_screen_center_position().x > 100.0)
	quit()

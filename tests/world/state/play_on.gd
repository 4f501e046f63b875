extends SceneTree
## Plays on from the file that a test left, in a process that has loaded none of its classes.


func _initialize():
	var world := KitWorld2D.new()
	var path: String = "user://" + OS.get_cmdline_user_args()[-1]
	if path.ends_with(".yaml"):
		print(world.load_scene(path))
	else:
		world.restore(KitSnapshot.from_bytes(FileAccess.get_file_as_bytes(path)))
	for i in 30:
		world.step(1.0 / 60.0)
	print("checksum ", world.checksum())
	world.free()
	load("res://world/state/state_item.gd").release_all()
	quit()

extends SceneTree
## Plays on from the snapshot that a test left, in a process of its own.

## Bytes load no script by its path.
const Spy := preload("spy.gd")


func _initialize():
	var world := KitWorld2D.new()
	world.threads = 2
	world.restore(KitSnapshot.from_bytes(FileAccess.get_file_as_bytes("user://snapshot")))
	for i in 30:
		world.step(1.0 / 60.0)
	print("checksum ", world.checksum())
	world.free()
	quit()

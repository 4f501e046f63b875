extends SceneTree
## Plays the replay that a test left, in a process of its own.

const Duel := preload("duel.gd")


func _initialize():
	await process_frame
	var game := Duel.new()
	root.add_child(game)
	game.rollback.play_replay(FileAccess.get_file_as_bytes("user://replay"))
	while game.rollback.is_running():
		game.rollback.step()
	print("checksum ", game.checksum())
	game.free()
	quit()

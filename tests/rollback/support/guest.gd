extends SceneTree
## Joins a party until its host ends that: guest.gd -- KIND ID PORT

const Party := preload("party.gd")

## Should the host die unnoticed.
const PATIENCE_MSEC := 180_000


func _initialize():
	var arguments := OS.get_cmdline_user_args()
	var id := int(arguments[1])
	await process_frame
	var game := Party.Game.new(root, id)
	var peer := ENetMultiplayerPeer.new()
	peer.create_client("127.0.0.1", int(arguments[2]))
	if arguments[0] == "shared":
		root.multiplayer.multiplayer_peer = peer
	else:
		game.rollback.peer = peer
	game.rollback.start()
	while (
		game.rollback.is_running()
		and Time.get_ticks_msec() < game.last_progress_msec + PATIENCE_MSEC
	):
		Party.rest(game.rollback.is_waiting())
		await process_frame
	var result := {"checksums": game.checksums, "desyncs": game.desyncs, "repeats": game.repeats}
	FileAccess.open("user://guest_%d" % id, FileAccess.WRITE).store_string(var_to_str(result))
	game.world.free()
	peer.close()
	quit()

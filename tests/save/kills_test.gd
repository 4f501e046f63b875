extends "support/save_case.gd"
## Games that use stores, copies, renames and a storage, and quit or are killed.
## FERROKIT_KILLS sets how many of each are killed.

const OtherGame := preload("support/other_game.gd")
const SlowStorage := preload("support/slow_storage.gd")


func test_stores_are_written_at_quit_and_from_exit_tree():
	for place in ["files", "storage"]:
		saves.directory += place
		check_clean_exit(run_godot(_arguments("quit_after_setting", [place])))
		var values: Dictionary = saves.load("a").data
		check_eq([values.size(), values.list, values["on exit 49"]], [52, [1, 2], 49], place)
		check_eq(saves.load("world").data.entities.size(), 100)


func test_game_killed_while_flushing_a_store_loses_nothing():
	for kill in _kills():
		var confirmed := _kill("flush_until_killed", kill)
		var data: Dictionary = saves.load("a").data
		check_eq(data.first, true)
		_check_numbered(data.last, confirmed)


func test_game_killed_while_copying_and_renaming_loses_nothing():
	for kill in _kills():
		var confirmed := _kill("rename_until_killed", kill)
		var newest := {"number": -1}
		for slot in saves.list_slots():
			var loaded := saves.load(slot)
			check(loaded.ok and not loaded.recovered, loaded.message)
			if slot != "new" and loaded.data.number > newest.number:
				newest = loaded.data
		_check_numbered(newest, confirmed)


func test_game_killed_while_a_storage_has_half_of_a_file_loses_nothing():
	saves.storage = SlowStorage.new(saves.directory)
	for kill in _kills():
		var confirmed := _kill("save_slowly_until_killed", kill)
		var loaded := saves.load("a")
		if check_ok(loaded):
			_check_numbered(loaded.data, confirmed)


func _kills() -> int:
	return maxi(int(OS.get_environment("FERROKIT_KILLS")), 3)


func _arguments(method: String, more: Array) -> Array:
	return ["--script", "res://save/support/other_game.gd", "--", method, saves.directory] + more


## Gives the last number that the game had confirmed.
func _kill(method: String, kill: int) -> int:
	var arguments := godot_arguments(["--no-header"] + _arguments(method, [str(kill * 100000)]))
	var game := OS.execute_with_pipe(OS.get_executable_path(), arguments)
	var line: String = game.stdio.get_line()
	while line.begins_with("Initialize"):
		line = game.stdio.get_line()
	OS.delay_usec(rand_from_seed(kill)[0] % 30000)
	OS.kill(game.pid)
	var rest: String = game.stdio.get_buffer(1 << 16).get_string_from_utf8()
	var lines := PackedStringArray([line]) + rest.split("\n", false)
	check(Array(lines).all(func(it): return it.begins_with("saved ")), str(lines))
	print("@@progress ", kill)
	return int(lines[-1])


func _check_numbered(data: Dictionary, confirmed: int):
	check(data.number - confirmed in [0, 1], "%d of %d" % [data.number, confirmed])
	check(data == OtherGame.numbered(data.number))

extends "support/save_case.gd"
## Tests with other running games. FERROKIT_KILLS sets how many are killed.

const OtherGame := preload("support/other_game.gd")


func test_saves_at_quit_and_in_exit_tree_reach_the_disk():
	check_clean_exit(run_godot(_arguments("quit_after_saving")))
	check_loads("on exit", "sync")
	check_eq(saves.load("a").data, range(100000))
	check_eq(saves.load("async").data, range(100000))


func test_five_thousand_pending_saves_reach_the_disk_at_quit():
	check_clean_exit(run_godot(_arguments("quit_with_pending_saves", ["5000"])))
	check_eq(_whole_chunks(5000), 5000)


func test_background_save_that_fails_at_quit_is_reported():
	saves.save("a", "a file where the other game wants a folder")
	var output: String = run_godot(_arguments("quit_with_a_failing_save")).output
	check('failed unnoticed. Cannot save "async"' in output, output)


func test_pending_saves_survive_a_kill_after_a_pause():
	check(run_godot(_arguments("be_killed_while_paused")).code != 0)
	check_eq(_whole_chunks(100), 100)


func test_file_that_one_run_could_not_load_outlasts_the_autosaves_of_the_next():
	saves.save("a", Item.new("80 hours"))
	run_godot(_arguments("fail_to_load"))
	check_clean_exit(run_godot(_arguments("autosave")))
	check_loads(2)
	check_eq(saves.load_kept("a", saves.list_kept("a")[0].kept_id).data.title, "80 hours")


func test_game_killed_while_saving_loses_nothing():
	var kills := int(OS.get_environment("FERROKIT_KILLS"))
	var random := RandomNumberGenerator.new()
	random.seed = 4
	var caught_writing := 0
	for kill in kills if kills > 0 else 6:
		var game := _start_saving(kill * 100000)
		var confirmed := _next_saved(game)
		OS.delay_usec(random.randi_range(0, 30000))
		OS.kill(game.pid)
		for line in game.stdio.get_buffer(1 << 16).get_string_from_utf8().split("\n", false):
			confirmed = int(line)
		var loaded := saves.load("a")
		if not check_ok(loaded):
			return
		check(loaded.data.number - confirmed in [0, 1], "kill %d lost a save" % kill)
		check(loaded.data == OtherGame.numbered(loaded.data.number) and not loaded.recovered)
		caught_writing += int(_temporary_files() > 0)
		print("@@progress ", kill)
	print("@@report %d of the killed games were writing a file" % caught_writing)
	saves.save("a", 1)
	check_eq(_temporary_files(), 0, "temporary files after the next save")


func test_two_games_saving_one_slot_leave_one_of_the_saves_whole():
	var games := [_start_saving(0), _start_saving(1000000)]
	for i in 10:
		for game in games:
			_next_saved(game)
			var loaded := saves.load("a")
			check_ok(loaded)
			check(loaded.data == OtherGame.numbered(loaded.data.number) and not loaded.recovered)
	for game in games:
		OS.kill(game.pid)


func test_write_that_the_system_cuts_short_leaves_the_earlier_save_on_linux():
	saves.save("a", "earlier")
	var output := _run_limited("trap '' XFSZ; ulimit -f 2048", "save_too_much")
	check("cannot write" in output, output)
	check_eq([saves.load("a").data, _temporary_files()], ["earlier", 0])


func test_saves_and_scene_files_past_the_limits_are_refused_under_a_memory_cap_on_linux():
	var aliases := "- &a0 [x, x, x, x, x, x, x, x, x]\n"
	for level in range(1, 30):
		aliases += "- &a%d [%s]\n" % [level, ("*a%d, " % (level - 1)).repeat(9)]
	var brackets := "[%s0]" % "0,".repeat(10000001)
	var files := {
		"aliases.yaml": aliases,
		"nesting.json": "[".repeat(1000000),
		"nesting.yaml": "- ".repeat(1000000),
		"values.json": brackets,
		"values.yaml": "- " + brackets,
		"values.lines.yaml": "- 0\n".repeat(10000001),
		"size.json": "",
	}
	DirAccess.make_dir_recursive_absolute(saves.directory)
	for file in files:
		FileAccess.open(saves.directory.path_join(file), FileAccess.WRITE).store_string(files[file])
	FileAccess.open(saves.directory.path_join("size.json"), FileAccess.WRITE).resize(257 << 20)
	var output := _run_limited("ulimit -d 300000", "load_each_file")
	for file in files:
		var refusal := "%s gives(?=.*limit of).*%s" % [file, file.get_slice(".", 0)]
		check_eq(RegEx.create_from_string(refusal).search_all(output).size(), 2, file + output)


func _arguments(method: String, more := []) -> Array:
	return ["--script", "res://save/support/other_game.gd", "--", method, saves.directory] + more


func _whole_chunks(count: int) -> int:
	return range(count).filter(func(i): return saves.load("chunk %d" % i).data == i).size()


func _start_saving(first: int) -> Dictionary:
	var arguments := godot_arguments(
		["--no-header"] + _arguments("save_until_killed", [str(first)])
	)
	return OS.execute_with_pipe(OS.get_executable_path(), arguments)


func _next_saved(game: Dictionary) -> int:
	var line: String = game.stdio.get_line()
	while line.begins_with("Initialize"):
		line = game.stdio.get_line()
	check(line.begins_with("saved "), line)
	return int(line)


## Runs the other game under the shell's limits.
func _run_limited(limits: String, method: String) -> String:
	var script := ProjectSettings.globalize_path("user://limited.sh")
	FileAccess.open(script, FileAccess.WRITE).store_line(limits + '; exec "$@"')
	var arguments := PackedStringArray([script, OS.get_executable_path()])
	var output := []
	OS.execute("sh", arguments + godot_arguments(_arguments(method)), output, true)
	return "".join(output)


func _temporary_files() -> int:
	var folder := DirAccess.open(saves.directory)
	folder.include_hidden = true
	return Array(folder.get_files()).filter(func(file): return file.begins_with(".a.")).size()

extends "support/save_case.gd"
## Large files, loaded by another game that has 400 MB of memory and a minute of processor time.

const HEAD := "ferrokit: {format: 2, version: 1}\nend: true\ndata:\n"


func test_long_yaml_array_takes_little_memory_wherever_it_stands_on_linux():
	var tiles := PackedInt32Array()
	tiles.resize(2000000)
	saves.serializer = KitYamlSerializer.new()
	check_ok(saves.save("listed", {"layers": [tiles]}))
	write_slot((HEAD + "- [[%s0]]" % "0,".repeat(2000000)).to_utf8_buffer(), "bracketed")
	var output := _load_capped()
	check("listed loads" in output and "bracketed loads" in output, output)


func test_yaml_past_the_limit_on_values_is_refused_however_it_is_spelled_on_linux():
	var files := {"quote": "- ['\"', %s0]" % "0,".repeat(10000000)}
	files.pairs = "- [%s]" % "a: b,".repeat(3400000)
	for slot in files:
		write_slot((HEAD + files[slot]).to_utf8_buffer(), slot)
	check_eq(_load_capped().count("limit of 10000000 values"), files.size())


func test_references_cannot_make_a_file_deep_or_large_on_linux():
	var chain := PackedStringArray([HEAD + "- {$class: Item, $id: 0}"])
	var doubling := chain.duplicate()
	for id in 100000:
		chain.append("- {$class: Item, $id: %d, any: {$ref: %d}}" % [id + 1, id])
	for id in 1000:
		doubling.append(
			"- {$class: Item, $id: %d, any: [{$ref: %d}, {$ref: %d}]}" % [id + 1, id, id]
		)
	write_slot("\n".join(chain).to_utf8_buffer(), "chain")
	write_slot("\n".join(doubling).to_utf8_buffer(), "doubling")
	var output := _load_capped()
	check("limit of 4000 links" in output and "doubling loads" in output, output)


func _load_capped() -> String:
	var script := ProjectSettings.globalize_path("user://capped.sh")
	FileAccess.open(script, FileAccess.WRITE).store_line(
		'ulimit -d 400000; ulimit -t 60; exec "$@"'
	)
	var game := ["--script", "res://save/support/capped_game.gd", "--", saves.directory]
	var arguments := PackedStringArray([script, OS.get_executable_path()]) + godot_arguments(game)
	var output := []
	check_eq(OS.execute("sh", arguments, output, true), 0)
	return "".join(output)

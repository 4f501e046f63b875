extends "state_case.gd"
## A world that is interrupted ends as its twin, which simply went on.

const WORLDS := 12
const LATER_STEPS := 40


func test_restored_world_ends_as_its_twin_bit_for_bit():
	var ways := {
		"memory": func(snapshot): return snapshot,
		"bytes": func(snapshot): return KitSnapshot.from_bytes(snapshot.to_bytes()),
	}
	for world_seed in range(first_seed(), first_seed() + WORLDS):
		var expected := play_on(random_world(world_seed, true))
		var home := random_world(world_seed, true)
		var snapshot := home.snapshot()
		steps(25)
		for way in ways:
			for restored in [home, new_world()]:
				var label := "seed %d, from %s, at home: %s" % [world_seed, way, restored == home]
				check(restored.restore(ways[way].call(snapshot)), label)
				check_same(play_on(restored), expected, label)
		check(home.restore(snapshot))
		check_same(play_on(home), expected, "seed %d, from memory again" % world_seed)


## A load keeps no contacts, so these worlds have none.
func test_loaded_world_ends_as_its_twin_bit_for_bit():
	var saves := KitSaveSubsystem.new()
	saves.directory = folder
	var serializers := [KitJsonSerializer, KitYamlSerializer, KitBinarySerializer]
	for world_seed in range(first_seed(), first_seed() + WORLDS):
		var original := random_world(world_seed, false)
		var data := original.to_data()
		var file: String = folder + ["a.yaml", "a.json"][world_seed % 2]
		saves.serializer = serializers[world_seed % 3].new()
		check_loaded(saves.save("slot", data))
		check_loaded(original.save_scene(file))
		var expected := play_on(original)
		var ways := {
			"memory": func(loaded): return loaded.from_data(data),
			"a save": func(loaded): return loaded.from_data(saves.load("slot").data),
			"a scene file": func(loaded): return loaded.load_scene(file),
		}
		for way in ways:
			var loaded := new_world() if way == "a save" else original
			check_loaded(ways[way].call(loaded))
			check_same(play_on(loaded), expected, "seed %d, from %s" % [world_seed, way])


func test_another_run_goes_on_from_bytes_and_from_a_scene_file():
	random_world(3, false)
	steps(80)
	FileAccess.open("user://snapshot", FileAccess.WRITE).store_buffer(world.snapshot().to_bytes())
	check_loaded(world.save_scene("user://scene.yaml"))
	check("StateWand" in FileAccess.get_file_as_string("user://scene.yaml"))
	steps(30)
	for source in ["snapshot", "scene.yaml"]:
		var run := run_godot(["--script", "res://world/state/play_on.gd", "--", source])
		check_clean_exit(run)
		check(("checksum %d" % world.checksum()) in run.output, run.output)


## The world before and after some steps, and the checksum after each.
func play_on(played: KitWorld2D) -> String:
	world = played
	var course := describe(world)
	var checksums := [world.checksum()]
	for i in LATER_STEPS:
		steps()
		checksums.append(world.checksum())
	return course + describe(world) + str(checksums)

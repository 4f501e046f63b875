extends Benchmark
## Restoring levels, and loading what a patch or an earlier game has left.


class Npc:
	extends Node2D
	var target: Node2D


## A capture of 500 nodes whose listed property is null, against one where it holds a node.
func bench_null_properties():
	var levels := [Node2D.new(), Node2D.new()]
	for level in levels:
		add_child(level)
		for i in 500:
			var npc := Npc.new()
			npc.target = level if level == levels[1] else null
			npc.add_child(persist(["position", "target"]))
			level.add_child(npc)
	var turns := levels.map(func(level): return median_ms.bind(Saves.capture.bind(level), 3))
	var best := await best_of(5, turns[0], turns[1])
	report_cost("a capture of null properties", best[0], best[1], 1.4)


## 4,000 placed nodes that were freed against 400, a ConfigFile of 200,000 keys against 20,000, and
## as many items of which every tenth is of a class that is gone.
func bench_tenfold():
	report_tenfold("the nodes that a restore makes again", revive)
	report_tenfold("the keys of an imported ConfigFile", import)
	report_tenfold("the items of a save with missing ones", load_with_missing)


func revive(scale: int) -> float:
	var root := Node2D.new()
	for i in 400 * scale:
		var coin := Node2D.new()
		coin.name = "Coin%d" % i
		coin.add_child(persist(["position"]))
		root.add_child(coin)
		coin.owner = root
		coin.get_child(0).owner = root
	var scene := PackedScene.new()
	scene.pack(root)
	scene.take_over_path("res://coins.tscn")
	root.free()
	var level := scene.instantiate()
	add_child(level)
	var captured := Saves.capture(level)
	level.get_children().map(func(coin): coin.free())
	start_counting_memory()
	var took := median_ms(func(): Saves.restore(level, captured), 1)
	check(level.get_child_count() == 400 * scale)
	return took


func import(scale: int) -> float:
	var config := ConfigFile.new()
	for i in 20000 * scale:
		config.set_value("items", "item_%d" % i, [i, Vector2(i, 1)])
	var bytes := config.encode_to_text().to_utf8_buffer()
	start_counting_memory()
	return median_ms(func(): check(KitImport.config_file(bytes).ok), 3)


func load_with_missing(scale: int) -> float:
	var saves := KitSaveSubsystem.new()
	var cut := Resource.new()
	cut.take_over_path("res://cut.tres")
	saves.save("cut", range(20000 * scale).map(func(i): return {"item": i if i % 10 else cut}))
	cut.resource_path = ""
	saves.on_missing(func(missing: KitMissing): missing.remove())
	start_counting_memory()
	return median_ms(func(): check(saves.load("cut").ok), 3)


static func persist(properties: PackedStringArray) -> KitPersist:
	var marker := KitPersist.new()
	marker.properties = properties
	return marker

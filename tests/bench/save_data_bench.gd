extends Benchmark
## Saves of objects, and of long arrays in YAML, files included.

const QUESTS := 10000
const TILES := 200000


class Quest:
	extends Resource
	@export var title := ""
	@export var reward := 0
	@export var requires := []


## Quests that each require two earlier ones, against the same quests as dictionaries of numbers.
func bench_shared_objects():
	var saves := subsystem(KitBinarySerializer.new())
	var objects := quests(QUESTS)
	var plain := objects.map(
		func(quest): return {"title": quest.title, "reward": quest.reward, "requires": [0, 1]}
	)
	report_figure("save of 10,000 shared objects", median_ms(saves.save.bind("objects", objects)))
	report_figure("their load", median_ms(saves.load.bind("objects")))
	report_figure("save of as many dictionaries", median_ms(saves.save.bind("plain", plain)))
	report_figure("their load", median_ms(saves.load.bind("plain")))
	var loaded: Array = saves.load("objects").data
	check(loaded[9].requires == [loaded[4], loaded[3]])


## A save and a load of ten times the quests, and of ten times the tiles in a list of layers.
func bench_tenfold():
	report_tenfold("the shared objects", save_and_load_quests)
	report_tenfold("the tiles in a YAML list", save_and_load_tiles)


func save_and_load_quests(scale: int) -> float:
	return save_and_load(KitBinarySerializer.new(), quests(QUESTS * scale))


func save_and_load_tiles(scale: int) -> float:
	var tiles := PackedInt32Array()
	tiles.resize(TILES * scale)
	return save_and_load(KitYamlSerializer.new(), {"layers": [tiles]})


func save_and_load(serializer: Resource, data) -> float:
	var saves := subsystem(serializer)
	saves.delete("a")
	start_counting_memory()
	return median_ms(func(): check(saves.save("a", data).ok and saves.load("a").ok), 3)


static func subsystem(serializer: Resource) -> KitSaveSubsystem:
	var saves := KitSaveSubsystem.new()
	saves.serializer = serializer
	saves.register_class(Quest, "Quest")
	return saves


static func quests(count: int) -> Array:
	var list := []
	for i in count:
		var quest := Quest.new()
		quest.title = "quest %d" % i
		quest.reward = i
		quest.requires = [list[i >> 1], list[floori(i / 3.0)]] if i > 0 else []
		list.append(quest)
	return list

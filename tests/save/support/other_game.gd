extends SceneTree
## Another running game: other_game.gd -- METHOD DIRECTORY [ARGUMENT]

const SlowStorage := preload("slow_storage.gd")

var _saves := KitSaveSubsystem.new()


class SavesOnExit:
	extends Node
	var saves: KitSaveSubsystem

	func _exit_tree():
		saves.save("sync", "on exit")
		saves.save_async("async", range(100000))


class SetsOnExit:
	extends Node
	var saves: KitSaveSubsystem
	var world := KitWorld2D.new()

	func _init():
		add_child(world)

	func _exit_tree():
		for i in 50:
			saves.open("a").set_value("on exit %d" % i, i)
		saves.save_async("world", world.capture_data())


## Data whose every part shows which save it belongs to.
static func numbered(number: int) -> Dictionary:
	return {"number": number, "filler": ("%08d" % number).repeat(20000)}


func _initialize():
	var arguments := OS.get_cmdline_user_args()
	_saves.directory = arguments[1]
	callv(arguments[0], arguments.slice(2))


func quit_after_saving():
	var node := SavesOnExit.new()
	node.saves = _saves
	root.add_child(node)
	_saves.save_async("a", range(100000)).finished.connect(func(_result): print(node))
	_saves.load_async("a")
	quit()


func quit_with_pending_saves(count: String):
	for i in int(count):
		_saves.save_async("chunk %d" % i, i)
	quit()


func quit_with_a_failing_save():
	_saves.directory = _saves.slot_path("a")
	var node := SavesOnExit.new()
	node.saves = _saves
	root.add_child(node)
	quit()


## A phone ends a paused game without an exit. This one has no autoloads.
func be_killed_while_paused():
	await process_frame
	for autoload in root.get_children():
		autoload.free()
	for i in 100:
		_saves.save_async("chunk %d" % i, i)
	notification(NOTIFICATION_APPLICATION_PAUSED)
	OS.kill(OS.get_process_id())


func fail_to_load():
	_saves.load("a")
	OS.kill(OS.get_process_id())


func autosave():
	for i in 3:
		_saves.save("a", i)
	quit()


## Prints the number of each save that has returned ok.
func save_until_killed(first: String):
	_saves.backups = 2
	var save := func(number: int):
		_saves.compressed = number % 3 == 0
		_saves.serializer = KitBinarySerializer.new() if number % 3 == 1 else null
		return _saves.save("a", numbered(number))
	_repeat(int(first), save)


func quit_after_setting(place: String):
	if place == "storage":
		_saves.storage = SlowStorage.new(_saves.directory)
	var node := SetsOnExit.new()
	node.saves = _saves
	root.add_child(node)
	await process_frame
	for i in 100:
		node.world.spawn([StateHolder.new()])
	_saves.open("a").set_value("list", [1])
	_saves.open("a").set_value("volume", 0.5)
	_saves.open("a").get_value("list").append(2)
	_saves.save_async("world", node.world.capture_data())
	node.world.from_data_async(node.world.to_data())
	quit()


func flush_until_killed(first: String):
	var store := _saves.open("a")
	if first == "0":
		store.set_value("first", true)
	var save := func(number: int):
		store.set_value("last", numbered(number))
		return store.flush()
	_repeat(int(first), save)


func rename_until_killed(first: String):
	var save := func(number: int):
		_saves.save("new", numbered(number))
		var copied := _saves.copy("new", "a")
		return _saves.rename("a", "b") if copied.ok else copied
	_repeat(int(first), save)


func save_slowly_until_killed(first: String):
	_saves.storage = SlowStorage.new(_saves.directory)
	_saves.backups = 0
	_repeat(int(first), func(number: int): return _saves.save("a", numbered(number)))


func _repeat(number: int, save: Callable):
	while true:
		var result: KitSaveResult = save.call(number)
		print("saved %d" % number if result.ok else result.message)
		number += 1


## Prints why each file fails as a save, and as a scene file.
func load_each_file():
	var world := KitWorld2D.new()
	for file in DirAccess.get_files_at(_saves.directory):
		_saves.extension = file.get_extension()
		_saves.serializer = KitYamlSerializer.new() if _saves.extension == "yaml" else null
		var path := _saves.directory.path_join(file)
		for result in [_saves.load(file.get_basename()), world.load_scene(path)]:
			print(file, " gives", result.message.get_slice('":', 1))
	world.free()
	quit()


func save_too_much():
	print(_saves.save("a", "x".repeat(1 << 22)).message)
	quit()

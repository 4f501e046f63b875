extends SceneTree
## Another running game: other_game.gd -- METHOD DIRECTORY [ARGUMENT]

var _saves := KitSaveSubsystem.new()


class SavesOnExit:
	extends Node
	var saves: KitSaveSubsystem

	func _exit_tree():
		saves.save("sync", "on exit")
		saves.save_async("async", range(100000))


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
	var number := int(first)
	while true:
		_saves.compressed = number % 3 == 0
		_saves.serializer = KitBinarySerializer.new() if number % 3 == 1 else null
		var result := _saves.save("a", numbered(number))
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

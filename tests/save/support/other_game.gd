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


func load_slot(slot: String):
	print(_saves.load(slot).message)
	quit()


func save_too_much():
	print(_saves.save("a", "x".repeat(1 << 22)).message)
	quit()

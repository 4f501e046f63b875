extends "support/save_case.gd"
## A node that a restore makes again is connected as if it had never been freed.

const LEVEL := preload("support/level.tscn")
const ENEMY := preload("support/enemy.tscn")
const PLACED := ["Player", "Things/Coin", "Things/Guard", "Things/Guard/Shield"]
const SIGNALS := ["hidden", "item_rect_changed"]

var heard := []


class SelfConnecting:
	extends Node2D
	signal rang

	func _ready():
		var ear: Array = get_parent().get_meta("ear")
		rang.connect(func(): ear.append("own lambda"))
		rang.connect(ear.append.bind("own method"))


func after_each():
	Pools.unregister_all()


func hear(label, about: Node = null):
	heard.append([label, about.name if about else &""])


func test_random_connections_come_back_as_in_a_level_where_nothing_died():
	for seed_value in 40:
		var outcomes := [false, true].map(_play.bind(seed_value))
		check_eq(outcomes[1], outcomes[0], "seed %d" % seed_value)


func test_nodes_that_still_await_their_end_are_replaced_in_connections():
	for is_queued in [true, false]:
		var level := _open()
		level.get_node("Things/Coin").hidden.connect(level.get_node("Things/Guard/Shield").hide)
		var data := Saves.capture(level)
		for node in [level.get_node("Things/Coin"), level.get_node("Things/Guard")]:
			if is_queued:
				node.queue_free()
			else:
				node.get_parent().remove_child(node)
				node.free.call_deferred()
		check_ok(Saves.restore(level, data))
		await frames(2)
		level.get_node("Things/Coin").hide()
		check(not level.get_node("Things/Guard/Shield").visible)


func test_level_that_was_never_captured_remembers_what_its_ready_connected():
	var other := _open()
	var data := Saves.capture(other)
	other.free()
	var level := _open()
	level.get_node("Things/Coin").hidden.connect(hear.bind("coin"))
	await frames(1)
	level.get_node("Things/Coin").free()
	check_ok(Saves.restore(level, data))
	level.get_node("Things/Coin").hide()
	check_eq(heard, [["coin", &""]])


func test_what_ready_connects_again_is_not_doubled():
	var root := Node2D.new()
	var bell := SelfConnecting.new()
	bell.name = "Bell"
	bell.add_child(KitPersist.new(), true)
	root.add_child(bell)
	for node in root.find_children("*", "", true, false):
		node.owner = root
	var scene := PackedScene.new()
	scene.pack(root)
	root.free()
	scene.take_over_path("res://bell_level.tscn")
	var level := scene.instantiate()
	level.set_meta("ear", heard)
	add_child(level)
	var data := Saves.capture(level)
	level.get_node("Bell").free()
	check_ok(Saves.restore(level, data))
	level.get_node("Bell").rang.emit()
	check_eq(heard, ["own lambda", "own method"])


func test_pooled_node_keeps_what_its_spawner_connected_and_an_await_is_not_repeated():
	var level := _open()
	Pools.register(ENEMY, level, 4)
	var enemy := Pools.acquire(ENEMY)
	enemy.item_rect_changed.connect(hear.bind("pooled"))
	var waiter := func():
		await level.get_node("Things/Coin").hidden
		hear("awaited")
	waiter.call()
	var data := Saves.capture(level)
	level.get_node("Things/Coin").hide()
	level.get_node("Things/Coin").free()
	check_ok(Saves.restore(level, data))
	level.get_node("Things/Coin").hide()
	level.get_children().filter(Pools.is_active)[0].item_rect_changed.emit()
	check_eq(heard, [["awaited", &""], ["pooled", &""]])


func _open() -> Node:
	var level := LEVEL.instantiate()
	add_child(level)
	return level


## Gives all that is heard when each signal is emitted twice.
func _play(has_deaths: bool, seed_value: int) -> Array:
	var dice := RandomNumberGenerator.new()
	dice.seed = seed_value
	var level := _open()
	var spawned := ENEMY.instantiate()
	level.add_child(spawned)
	var paths := PLACED + ["Enemy"]
	var pick := func(choices): return choices[dice.randi() % choices.size()]
	for label in 12:
		var source := Signal(level.get_node(pick.call(paths)), pick.call(SIGNALS))
		var other := level.get_node(pick.call(paths))
		var callables := [hear.bind(label, other), func(): hear(label)]
		if other.has_method("note"):
			callables.append(other.note.bind(str(label)))
		var callable: Callable = pick.call(callables)
		var flags: int = pick.call([0, CONNECT_ONE_SHOT])
		if not source.is_connected(callable):
			source.connect(callable, flags)
	var data := Saves.capture(level)
	for path in paths:
		if dice.randi() % 2 and has_deaths and level.has_node(path):
			level.get_node(path).free()
	check_ok(Saves.restore(level, data))

	var outcome := []
	for path in paths + paths:
		for signal_name in SIGNALS:
			level.get_node(path).emit_signal(signal_name)
			# A connection that is made again comes after those that never ended.
			for calls in [heard] + paths.map(func(it): return level.get_node(it).get("calls")):
				if calls != null:
					var texts: Array = calls.map(str)
					texts.sort()
					outcome.append(texts)
					calls.clear()
	level.free()
	return outcome

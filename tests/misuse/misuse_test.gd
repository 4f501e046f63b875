extends TestCase
## Calls every public member of every Kit class in ways that no game should.
##
## FERROKIT_SEED picks other arguments and orders. FERROKIT_TRACE=1 prints each call before it is
## made, which shows the one that crashes or hangs.

const Api := preload("support/api.gd")
const Hooks := preload("support/hooks.gd")
const Stage := preload("support/stage.gd")
const Values := preload("support/values.gd")

const CALLS_PER_CALLBACK := 40
const MAX_ROUNDS := 300

## The engine itself crashes when a node is freed while the tree is changing, as it may be here.
const UNSAFE_FOR_FREE := [
	"KitEntity2D.entity_assigned",
	"child_entered_tree",
	"component constructor",
	"component destructor",
	"pooled _ready",
	"pooled _exit_tree",
	"pooled destructor",
]

## Parts of the errors with which godot-rust and the engine turn a call down in good order.
const REFUSALS := [
	"godot-rust function call failed",
	"Error calling method from 'callv'",
	"Maximum array recursion reached",
	"Object is locked and can't be freed",
	"freed or unreferenced while a signal is being emitted",
	"Parent node is busy",
	"Invalid NodePath",
	"Invalid color name",
	"or its base class cannot be instantiated",
	"' is not instantiable",
	"Unrecognized UID",
	"started with no Tweeners",
	"_caller_thread()",
	"is_current_thread_safe_for_nodes()",
]

var _api := Api.new()
var _dice := RandomNumberGenerator.new()
var _values := Values.new(_dice)
var _stage: Stage
var _is_tracing := OS.has_environment("FERROKIT_TRACE")
var _last_call := ""
## An error and the call before it, for each place in the sources that printed one.
var _faults := {}
var _misuse := RegEx.create_from_string(r"^[A-Z]\w+(\.\w+)?: [\s\S]+\. [A-Z][\s\S]+\. ")
var _calls := 0
var _orphans := Node.get_orphan_node_ids()

## For each callback, the members that it has yet to call.
var _decks := {}
var _visited := {}
var _depth := 0
var _may_free := true


func before_each():
	_dice.seed = int(OS.get_environment("FERROKIT_SEED"))
	Stage.write_files()


func after_each():
	await _close_stage()
	Scenes.fade_duration = 0.0
	await Scenes.change_to(Stage.NEXT_SCENE).wait()
	get_tree().unload_current_scene()
	Scenes.arguments = {}
	await frames(2)
	_judge_errors()
	print("@@report %d calls" % _calls)
	for fault in _faults.values():
		check(false, fault)
	var orphans := Array(Node.get_orphan_node_ids()).filter(func(id): return id not in _orphans)
	check(orphans.is_empty(), "nodes outside the tree: %s" % [orphans.map(instance_from_id)])


func test_every_parameter_survives_every_odd_value():
	var is_spent := true
	for member in _api.members:
		if is_spent or _targets(member, _stage.live).is_empty():
			await _open_stage()
		is_spent = "free" in member.name or member.name == "remove" or _dice.randi() % 6 == 0
		var targets := _targets(member, _stage.live)
		if targets.is_empty():
			# Only a game's own library has classes that extend that one.
			check(member.owner == "KitNativeScript", "the stage has no " + member.owner)
			continue
		var target: Object = _values.pick(targets)
		for index in member.parameters.size():
			for value in _values.odd(member.parameters[index], target, _stage):
				var arguments := _sound_arguments(member)
				arguments[index] = value
				if is_instance_valid(target) and _call(member, target, arguments):
					await frames(1)
		for other in _values.shuffled(_targets(member, _stage.stale)).slice(0, 4) + [target]:
			if is_instance_valid(other):
				_call(member, other, _sound_arguments(member))
		await frames(1)


func test_every_member_survives_being_called_from_every_callback():
	for place in Hooks.PLACES + _api.signals.keys():
		_decks[place] = _values.shuffled(_api.members)
	for i in MAX_ROUNDS:
		await _open_stage()
		_visited.clear()
		Hooks.listener = _on_callback
		for act in _values.shuffled(_stage.acts()):
			act.call()
		for frame in 6:
			await frames(1)
			while _stage.is_loading():
				OS.delay_usec(200)
				await frames(1)
		_may_free = false
		await _close_stage()
		_may_free = true
		if _decks.is_empty():
			break
	check_eq(_decks.keys(), [], "callbacks that ran too seldom")


func test_every_member_survives_being_called_from_another_thread():
	var deck := _values.shuffled(_api.members + _api.members)
	while deck:
		await _open_stage()
		for i in mini(CALLS_PER_CALLBACK, deck.size()):
			var member: Api.Member = deck.pop_back()
			if member.name not in ["free", "duplicate"]:
				_call_somehow(member, [], _on_thread)
		await frames(2)
		var survivors := _stage.live + _stage.stale
		await _close_stage()
		_on_thread.call(survivors.clear)
	check(_calls > _api.members.size())


func test_world_runs_on_with_any_mix_of_the_extremes_that_it_accepts():
	var changes := _api.members.filter(_is_about_physics)
	for i in 60:
		await _open_stage()
		for frame in 10:
			for change in 8:
				var member: Api.Member = _values.pick(changes)
				var targets := _targets(member, _stage.live)
				var arguments := member.parameters.map(_values.extreme.bind(_stage))
				if targets:
					_call(member, _values.pick(targets), arguments)
			await frames(1)
		var before := _stage.world.checksum()
		_stage.world.restore(KitSnapshot.from_bytes(_stage.world.snapshot().to_bytes()))
		check_eq(_stage.world.checksum(), before, "checksum after a restore")
		var reloaded := _stage.world.from_data(_stage.world.to_data())
		check(reloaded.ok, reloaded.message)


func _is_about_physics(member: Api.Member) -> bool:
	var is_numeric := func(parameter): return parameter.type in Values.NUMERIC_TYPES
	var is_component := (
		ClassDB.class_exists(member.owner) and ClassDB.is_parent_class(member.owner, "KitComponent")
	)
	if member.name == "move_and_slide":
		return true
	return (
		(is_component or member.owner == "KitWorld2D")
		and member.parameters.any(is_numeric)
		and "threads" not in member.name
	)


func _on_thread(work: Callable):
	var thread := Thread.new()
	thread.start(work)
	return thread.wait_to_finish()


func _on_callback(place: String, at_hand: Array):
	if _depth >= 2 or place in _visited or place not in _decks:
		return
	_visited[place] = true
	_depth += 1
	var deck: Array = _decks[place]
	for i in mini(CALLS_PER_CALLBACK, deck.size()):
		var member: Api.Member = deck.pop_back()
		if member.name != "free" or (_may_free and _depth == 1 and place not in UNSAFE_FOR_FREE):
			_call_somehow(member, at_hand, func(work): return work.call(), place)
	if deck.is_empty():
		_decks.erase(place)
	_depth -= 1


## Calls a member on some object with mostly sound arguments.
func _call_somehow(member: Api.Member, at_hand: Array, runner: Callable, place := ""):
	var targets := _targets(member, at_hand)
	if targets.is_empty() or _dice.randf() < 0.5:
		targets += _targets(member, _stage.live if _dice.randf() < 0.85 else _stage.stale)
	if targets.is_empty():
		targets = _targets(member, _stage.live)
	if targets.is_empty():
		return
	var target = _values.pick(targets)
	var arguments := _sound_arguments(member)
	for i in arguments.size():
		if _dice.randf() < 0.25:
			arguments[i] = _values.pick(_values.odd(member.parameters[i], target, _stage))
	if is_instance_valid(target):
		_call(member, target, arguments, runner, place)


## Tells whether the call was taken without an error.
func _call(member: Api.Member, target, arguments: Array, runner := Callable(), place := "") -> bool:
	if member.name == "quit":
		arguments = [1 << 32]
	elif member.name == "remove":
		arguments = arguments.map(func(it): return null if is_same(it, _stage) else it)
	_judge_errors()
	var doomed: Array[Node] = []
	for i in arguments.size():
		if is_same(arguments[i], _values.doomed):
			doomed.append(Node.new())
			arguments[i] = doomed[-1]
	var with_types := _dice.randf() < 0.7
	var description := "%s %s %s typed=%s" % [member, _describe(arguments), place, with_types]
	if _is_tracing:
		print(description)
	_last_call = description
	_calls += 1

	var free_doomed := func(): doomed.map(func(node): node.free())
	var work := func(): return member.invoke(target, arguments, free_doomed, with_types)
	var result = runner.call(work) if runner.is_valid() else work.call()
	if is_instance_valid(result) and result is Node and member.name == "duplicate":
		result.free()
	elif _is_ours(result):
		_stage.keep(result)
	_last_call = description
	return _judge_errors() == 0


func _describe(arguments: Array) -> String:
	var describe := func(value):
		return (
			"a container" if typeof(value) in [TYPE_ARRAY, TYPE_DICTIONARY] else str(value).left(40)
		)
	return str(arguments.map(describe))


## Notes each new error that is no orderly refusal. Gives the number of all new ones.
func _judge_errors() -> int:
	var errors := error_log.take()
	for error in errors:
		var is_refusal := _misuse.search(error) or REFUSALS.any(func(part): return part in error)
		if "panic" in error or not is_refusal:
			var origin := error.get_slice("]", 0) if "panic" in error else error.rsplit("(")[-1]
			_faults.get_or_add(origin, "%s\n    after %s" % [error.left(600), _last_call])
	return errors.size()


func _sound_arguments(member: Api.Member) -> Array:
	return member.parameters.map(_values.sound.bind(_stage))


func _targets(member: Api.Member, among: Array) -> Array:
	return among.filter(Api.is_a.bind(member.owner))


func _open_stage():
	await _close_stage()
	print("@@progress ", _calls)
	_stage = Stage.new(_api)
	add_child(_stage)
	_stage.build()


func _close_stage():
	if _stage:
		for child in _stage.get_children():
			child.queue_free()
		await frames(1)
		Hooks.listener = Callable()
		_stage.break_cycles()
		_stage.end_stores()
		_stage.free()
		_stage = null


## A call may hand back a class that it was given, which has no methods of an object.
func _is_ours(value) -> bool:
	var is_object := is_instance_valid(value) and not Api.is_native_class(value)
	return is_object and value.get_class().begins_with("Kit")

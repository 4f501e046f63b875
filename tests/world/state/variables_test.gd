extends "state_case.gd"
## Which variables are state, and what becomes of the objects in them.

const TRAP := "res://world/scene_file/scene_trap.gd"


class Alarm:
	extends KitBehaviour
	static var calls := 0
	var level := 0:
		set(value):
			level = value
			calls += 1
			if _sprite:
				_sprite.modulate = Color.RED
	var _sprite: KitSprite2D

	func _on_create():
		_sprite = get_component(KitSprite2D)


class Respawner:
	extends KitBehaviour
	static var is_playing := true

	func _on_destroy():
		if is_playing:
			world.spawn_batch([Respawner.new()], [Vector2.ZERO, Vector2.ONE])


class Unnamed:
	extends KitData
	var number := 0


class Stranger:
	var number := 0


func holder() -> StateHolder:
	return world.spawn([StateHolder.new()]).get_component(StateHolder)


func holders() -> Array:
	return world.query([StateHolder]).entities().map(func(it): return it.get_component(StateHolder))


func test_checksum_follows_each_kind_of_value():
	var held := holder()
	var item := StateItem.new()
	var dice := RandomNumberGenerator.new()
	var values := [null, 0, 0.0, false, "", &"", [], {}, [[]], [[], []], [null], Vector2.ZERO]
	values += [Vector2i.ZERO, PackedByteArray(), held.entity, ball(), [item, item], dice]
	values += [[item, StateItem.new()], load("res://world/scene_file/sword.tres")]
	var checksums := {}
	for value in values:
		held.plain = value
		checksums[world.checksum()] = true
	held.plain = [item, dice]
	for change in [func(): item.charge += 1, dice.randi, func(): item.other = item]:
		change.call()
		checksums[world.checksum()] = true
	check_eq(checksums.size(), values.size() + 3)


func test_variable_that_holds_no_state_is_left_alone():
	var held := holder()
	var freed := Node.new()
	var things := [self, holder, world.collision_started, world.query([]), weakref(self), RID()]
	things += [{"node": self, "count": 1}, [StateItem.new(), holder], new_world().spawn([]), freed]
	freed.free()
	var empty := world.snapshot()
	var checksum := world.checksum()
	for thing in things:
		held.plain = thing
		check_eq(world.checksum(), checksum)
		check_loaded(world.save_scene(folder + "a.yaml"))
		check(world.restore(empty) and is_same(held.plain, thing))
		var snapshot := world.snapshot()
		held.plain = 5
		check(
			world.restore(snapshot) and world.restore(KitSnapshot.from_bytes(snapshot.to_bytes()))
		)
		check_eq(held.plain, 5)


func test_proxies_and_templates_come_back_from_a_snapshot_and_are_in_no_file():
	var held := holder()
	var checksum := world.checksum()
	var template := KitSprite2D.new()
	held.plain = [held.entity.transform, held, template]
	check_eq(world.checksum(), checksum)
	check("plain" not in world.to_data().entities[0].components[1].StateHolder)
	var bytes := world.snapshot().to_bytes()
	held.plain = null
	world = new_world()
	world.restore(KitSnapshot.from_bytes(bytes))
	var copy: StateHolder = holders()[0]
	check(copy != held and copy.plain == [copy.entity.transform, copy, template])
	copy.plain = null


func test_exported_variable_that_no_file_can_hold_stays_in_memory_and_fails_a_file():
	holder().exported = self
	check(not world.save_scene(folder + "a.yaml").ok)
	check_loaded(world.from_data(world.to_data()))
	check_eq(holders()[0].exported, self)


func test_restore_keeps_the_very_objects_and_containers_that_were_shared():
	var first := holder()
	var second := holder()
	var item := StateItem.new()
	var inner := {"item": item}
	first.list.append(inner)
	second.plain = first.list
	second.exported = inner
	var snapshot := world.snapshot()
	item.charge = 9
	inner.clear()
	first.list.append(2)
	second.plain = []
	world.restore(snapshot)
	check(is_same(first.list, second.plain) and is_same(first.list[0], second.exported))
	check_eq([first.list, item.charge], [[{"item": item}], 0])


func test_restore_runs_only_the_setters_of_what_changed_and_undoes_their_effects():
	var entity := world.spawn([KitSprite2D.new(), Alarm.new()])
	var snapshot := world.snapshot()
	var checksum := world.checksum()
	Alarm.calls = 0
	world.restore(snapshot)
	check_eq(Alarm.calls, 0)
	entity.get_component(Alarm).level = 3
	world.restore(snapshot)
	check_eq([Alarm.calls, world.checksum()], [2, checksum])


func test_object_that_a_component_did_not_make_is_never_overwritten_from_elsewhere():
	var common := StateNote.new()
	var held := holder()
	held.initial.text = "own"
	var bytes := world.snapshot().to_bytes()
	held.initial = common
	world.restore(KitSnapshot.from_bytes(bytes))
	check_eq([held.initial.text, common.text], ["own", ""])


func test_generator_is_plain_data():
	var dice := RandomNumberGenerator.new()
	dice.randi()
	holder().plain = dice
	var data := world.to_data()
	check_eq(bytes_to_var(var_to_bytes(data)), data)
	check_loaded(world.from_data(JSON.parse_string(JSON.stringify(data))))
	var loaded: RandomNumberGenerator = holders()[0].plain
	check(loaded != dice)
	check_eq([loaded.seed, loaded.randi()], [dice.seed, dice.randi()])


func test_class_that_a_component_does_not_declare_leaves_memory_once_it_is_registered():
	holder().plain = make(Stranger, {number = 4})
	check_loaded(world.from_data(world.to_data()))
	check("register_class" in world.save_scene(folder + "a.yaml").message)
	KitSaveSubsystem.new().register_class(Stranger, "Stranger")
	check_loaded(world.save_scene(folder + "a.yaml"))
	check_loaded(world.load_scene(folder + "a.yaml"))
	check_eq(holders()[0].plain.number, 4)


func test_data_cannot_choose_the_class_of_an_object():
	holder()
	for name in ["SceneTrap", TRAP, "StateCreature", "StateHolder", "Node", "FileAccess"]:
		var data := world.to_data()
		data.objects.object_1 = {name: {}}
		var result := new_world().from_data(data)
		check(result.ok and "declares no class" in result.message, result.message)
	check(not Engine.has_meta("scene_trap_sprung"))


func test_chain_of_objects_comes_back_up_to_the_limit_of_saves():
	var notes := range(4100).map(func(_i): return StateNote.new())
	for i in 3899:
		notes[i].next = notes[i + 1]
	holder().plain = notes[0]
	var checksum := world.checksum()
	var loaded := new_world()
	var restored := new_world()
	check_loaded(loaded.from_data(world.to_data()))
	restored.restore(KitSnapshot.from_bytes(world.snapshot().to_bytes()))
	check_eq([loaded.checksum(), restored.checksum()], [checksum, checksum])
	for i in 4099:
		notes[i].next = notes[i + 1]
	check("4000 links" in world.save_scene(folder + "a.yaml").message)


func test_save_loads_with_what_still_fits_and_reports_the_rest():
	for i in 3:
		var held := holder()
		held.points = i
		held.list = [1, StateNote.new(), 3]
		held.entity.add_component(make(KitCircleCollider2D, {radius = 4.0}))
	var data := world.to_data()
	for entity in data.entities:
		entity.components[1].StateHolder.armor = 2
	var parts: Array = data.entities[0].components
	parts[1].StateHolder.points = "many"
	parts[1].StateHolder.exported = {"@resource": "res://gone.tres"}
	parts[2].KitCircleCollider2D.friction = -1.0
	parts.append_array([{"Removed": {}}, "KitMotion2D", "KitMotion2D"])
	data.objects[parts[1].StateHolder.list[1]["@object"]] = "RemovedClass"

	var result := world.from_data(data)
	check(result.ok and result.error == OK)
	check_eq(result.data.size(), 9, str(result.data))
	for word in ["armor", "many", "gone.tres", "friction", "Removed", "only one", "and 2 more"]:
		check(word in result.message, result.message)
	check_eq(holders().map(func(it): return it.points), [10, 1, 2])
	var first: StateHolder = holders()[0]
	check_eq([first.list, first.entity.get_component(KitCircleCollider2D).radius], [[1, 3], 4.0])
	check(first.entity.has_component(KitMotion2D))


func test_data_component_is_written_like_a_script_and_loads_after_a_patch():
	world.spawn([make(StateNeeds, {hunger = StateNeeds.Hunger.VERY_HUNGRY, thirst = 0.1})])
	var data := world.to_data()
	var fields: Dictionary = data.entities[0].components[1].StateNeeds
	check_eq([fields.hunger, fields.thirst, fields.cell], ["VERY_HUNGRY", 0.1, [0, 0]])
	fields.merge({"removed": 1, "tool": "res://world/scene_file/sheet.tres"}, true)
	check_eq(world.from_data(data).data.size(), 2)
	check_eq(world.query([StateNeeds]).read(StateNeeds, &"thirst"), PackedFloat64Array([0.1]))


func test_data_component_needs_a_class_name_only_to_leave_the_run():
	world.spawn([make(Unnamed, {number = 3})])
	check("class_name" in world.save_scene(folder + "a.yaml").message)
	check_loaded(world.from_data(world.to_data()))
	check(world.restore(KitSnapshot.from_bytes(world.snapshot().to_bytes())))
	check_eq(world.query([Unnamed]).read(Unnamed, &"number"), PackedInt64Array([3]))


func test_scene_file_that_fails_leaves_no_circle_behind():
	var held := holder()
	held.initial.next = held.initial
	world.save_scene(folder + "a.yaml")
	held.initial.next = null
	var text := FileAccess.get_file_as_string(folder + "a.yaml")
	text = text.replace("plain: null", 'plain: {"$Array[int]": [a]}')
	FileAccess.open(folder + "a.yaml", FileAccess.WRITE).store_string(text)
	var before := Performance.get_monitor(Performance.OBJECT_COUNT)
	check(not world.load_scene(folder + "a.yaml").ok)
	check_eq(Performance.get_monitor(Performance.OBJECT_COUNT), before)


func test_file_without_objects_has_no_marks():
	var fields := {"exported": {"@entity": "a"}}
	var data := {
		ferrokit_scene = 1, entities = [{name = "a", components = [{StateHolder = fields}]}]
	}
	check_loaded(world.from_data(data))
	check_eq(holders()[0].exported, {"@entity": "a"})


func test_file_with_objects_of_version_1_loads():
	check_loaded(world.load_scene("res://world/scene_file/version_1_objects.yaml"))
	var first: StateCreature = world.find_by_name("first").get_component(StateCreature)
	var second: StateCreature = world.find_by_name("second").get_component(StateCreature)
	check(first.weapon == second.bag[0] and first.weapon.other.other == first.weapon)
	check_eq([first.weapon.spell, first.weapon.finder], [&"fire", second.entity])
	check_eq([first.dice.seed, first.dice.state, first.brain.plan[0].place], [7, -9, Vector2(1, 2)])
	check_eq(first.memory[0], second.entity)
	check_eq(first.memory[1].get_typed_script(), StateItem)
	check_eq([first.memory[2], first.memory[3].weight], [{"@object": 1}, 7])


func test_load_leaves_none_of_what_old_entities_spawn():
	world.spawn([]).name = "door"
	var data := world.to_data()
	world.spawn_batch([Respawner.new()], [Vector2.ZERO, Vector2.ONE])
	check_loaded(world.from_data(data))
	Respawner.is_playing = false
	check_eq(world.query([]).entities(), [world.find_by_name("door")] as Array[KitEntity])

extends "world_case.gd"

const GONE := "no longer alive"


class Everything:
	extends KitData
	@export var flag := true
	@export var whole := 1
	@export var real := 0.1
	@export var vector := Vector2(1, 2)
	@export var cell := Vector2i(3, 4)
	@export var space := Vector3(5, 6, 7)
	@export var color := Color.RED
	@export var text := "text"
	@export var label := &"label"
	@export var path := PackedVector2Array([Vector2.ONE])
	@export var curve := Curve.new()
	var plain := 7


class Tag:
	extends KitData


@abstract class Effect:
	extends KitData
	@export var strength := 2.0


class Poison:
	extends Effect
	@export var ticks := 4


class WithMethod:
	extends KitData

	func heal():
		pass


class WithSetter:
	extends KitData
	var points := 1:
		set(value):
			points = value


class WithSignal:
	extends KitData
	signal died


class WithArray:
	extends KitData
	var items: Array[int] = []


class WithNode:
	extends KitData
	var owner_node: Node


class Untyped:
	extends KitData
	var anything = 1


class FromBadBase:
	extends WithMethod


class Thorns:
	extends KitBehaviour
	var armour: TestArmour
	var last_thickness := []

	func _on_create():
		armour = get_component(TestArmour)

	func _on_collision_started(contact: KitContact2D):
		var theirs: TestArmour = contact.other.get_component(TestArmour)
		theirs.thickness -= armour.thickness
		world.spawn([theirs])
		contact.other.despawn()

	func _on_destroy():
		entity.set_meta(&"thickness", armour.thickness)


func armour_of(entity: KitEntity) -> TestArmour:
	return entity.get_component(TestArmour)


func thickness_of(armour: TestArmour) -> int:
	return armour.thickness


func test_a_proxy_passes_for_the_script_in_every_kind_of_typed_code():
	var entity := world.spawn([TestArmour.of(5)])
	var untyped: Variant = entity.get_component(TestArmour)
	check(untyped is TestArmour and untyped is KitData and untyped is KitComponent)
	check(untyped is not TestPlate and (untyped as TestPlate) == null)
	check(is_instance_of(untyped, TestArmour) and untyped.get_script() == TestArmour)
	var typed: TestArmour = untyped
	var list: Array[TestArmour] = [typed]
	var table: Dictionary[int, TestArmour] = {1: untyped as TestArmour}
	typed.thickness += 1
	check_eq([thickness_of(untyped), list[0].thickness, table[1].thickness], [6, 6, 6])
	check(armour_of(entity) == typed and typed.entity == entity)


func test_a_proxy_holds_no_values_and_a_template_keeps_its_own():
	var template := TestArmour.of(4)
	var batch := world.spawn_batch([template], [Vector2.ZERO, Vector2.ONE])
	var first := armour_of(batch.entities()[0])
	template.thickness = 100
	first.thickness = 1
	check_eq(batch.read(TestArmour, &"thickness"), PackedInt64Array([1, 4]))
	batch.write(TestArmour, &"thickness", [8, 9])
	check_eq([first.thickness, template.thickness], [8, 100])


func test_each_entity_of_a_batch_gets_all_of_the_templates_values():
	world.spawn([make(Everything, {whole = 5, text = "first"})])
	var template = make(Everything, {whole = 9, text = "many"})
	var places := range(7).map(func(x): return Vector2(x, 0))
	world.spawn_batch([Tag.new(), template, KitBoxCollider2D.new(), KitBoxCollider2D.new()], places)
	world.spawn_batch([template], [])
	var query := world.query([Everything])
	query.entities()[2].get_component(Everything).text = "own"
	query.entities()[1].despawn()
	check_eq(query.read(Everything, &"whole"), PackedInt64Array([5, 9, 9, 9, 9, 9, 9]))
	check_eq(Array(query.read(Everything, &"text")).slice(0, 3), ["first", "own", "many"])
	check_eq(query.entities()[6].get_component(Everything).curve, template.curve)


func test_every_type_of_column_keeps_its_default_and_its_value():
	var data: Everything = world.spawn([Everything.new()]).get_component(Everything)
	var values := {
		flag = false,
		whole = -9223372036854775807,
		real = 1e300 / 3.0,
		vector = Vector2(INF, -1e30),
		cell = Vector2i(-2147483648, 16777217),
		space = Vector3(0.5, -1, 9),
		color = Color(2, 0.5, 0, 0.25),
		text = String.chr(0xFEFF) + "🛡",
		label = &"other",
		path = PackedVector2Array([Vector2.UP, Vector2.LEFT]),
		curve = Curve.new(),
		plain = 1 << 60 | 1,
	}
	var query := world.query([Everything])
	for field in values:
		if field != "curve":
			check_eq(data.get(field), Everything.new().get(field), field)
		data.set(field, values[field])
		check_eq(data.get(field), values[field], field)
		check(query.write(Everything, field, query.read(Everything, field)), field)
		check_eq(data.get(field), values[field], field)
	check_eq(query.read(Everything, &"real"), PackedFloat64Array([values.real]))
	check_eq(query.read(Everything, &"label")[0], &"other")


func test_parts_of_a_value_can_be_assigned_and_tweened():
	var data: Everything = world.spawn([Everything.new()]).get_component(Everything)
	data.vector.x = 9
	data.real = 2
	data.set(&"whole", 3.9)
	check_eq([data.vector, data.real, data.whole], [Vector2(9, 2), 2.0, 3])
	await create_tween().tween_property(data, "color:g", 1.0, 0.05).finished
	check_eq(data.color, Color.YELLOW)


func test_a_value_that_does_not_fit_is_refused():
	var armour := armour_of(world.spawn([TestArmour.new()]))
	armour.set(&"thickness", "thick")
	armour.set(&"thickness", NAN)
	armour.set(&"texture", Curve.new())
	armour.set(&"emblem", Resource.new())
	armour.maker = new_world().spawn([])
	check_errors(
		["TestArmour.thickness", "an int", "a Texture2D", "a TestEmblem", "of the same world"]
	)
	check_eq([armour.thickness, armour.texture, armour.emblem, armour.maker], [3, null, null, null])


func test_fields_hold_entities_resources_and_enums():
	var smith := world.spawn([])
	var template := TestArmour.new()
	template.maker = smith
	template.emblem = TestEmblem.new()
	var armour := armour_of(world.spawn([template]))
	var paint := PlaceholderTexture2D.new()
	armour.texture = paint
	check(armour.maker == smith and armour.emblem == template.emblem and armour.texture == paint)
	check_eq(armour.metal, TestArmour.Metal.STEEL)
	smith.despawn()
	check(not armour.maker.is_alive())
	var emblem: WeakRef = weakref(armour.emblem)
	template = null
	armour.emblem = null
	check_eq(emblem.get_ref(), null)


func test_constants_and_static_members_are_reached_through_a_proxy():
	var armour: Variant = armour_of(world.spawn([TestPlate.new()]))
	armour.forged = 4
	check_eq([armour.THICKEST, armour.Metal.STEEL, TestArmour.forged], [9, 10, 4])
	check(armour.has_method(&"of") and not armour.has_method(&"other"))
	check_eq(armour.of(6).thickness, 6)
	check("wear" in armour and "source_code" not in armour)


func test_a_proxy_lists_its_variables_and_duplicates_into_a_template():
	var armour := armour_of(world.spawn([TestArmour.of(7)]))
	var is_variable := func(it): return it.usage & PROPERTY_USAGE_SCRIPT_VARIABLE
	check_eq(
		armour.get_property_list().filter(is_variable),
		TestArmour.new().get_property_list().filter(is_variable)
	)
	var copy: TestArmour = armour.duplicate()
	armour.thickness = 1
	check_eq([copy.thickness, armour_of(world.spawn([armour])).thickness], [7, 1])


func test_a_subclass_counts_as_its_base():
	var plate := world.spawn([make(TestPlate, {thickness = 8}), Poison.new()])
	world.spawn([TestArmour.new(), Tag.new()])
	check(armour_of(plate) is TestPlate and plate.get_component(TestPlate).rivets == 12)
	var armoured := world.query([TestArmour])
	armoured.add(TestArmour, &"thickness", 1)
	check_eq(armoured.read("TestArmour", &"thickness"), PackedInt64Array([9, 4]))
	check_eq(world.query([Effect]).read(Effect, &"strength"), PackedFloat64Array([2.0]))
	check_eq([world.query([TestPlate]).count(), armoured.without([Tag]).count()], [1, 1])
	world.spawn([KitSprite2D.new()])
	check_eq([world.query([KitData]).count(), plate.get_components(KitData).size()], [2, 2])


func test_data_is_added_once_and_removed_by_type_or_by_proxy():
	var entity := world.spawn([])
	var armour: TestArmour = entity.add_component(TestArmour.of(2))
	entity.add_component(TestArmour.new())
	check_error("only one TestArmour")
	check(armour == armour_of(entity) and armour.thickness == 2)
	check(entity.remove_component(armour) and not entity.has_component(TestArmour))
	entity.add_component(Tag.new())
	check(entity.remove_component(Tag) and entity.get_component(Tag) == null)


func test_prefabs_and_entity_nodes_take_data():
	var prefab := KitPrefab.new()
	prefab.components = [TestArmour.of(2)]
	check_eq(ResourceSaver.save(prefab, "user://armoured.tres"), OK)
	var node := KitEntity2D.new()
	node.prefab = load("user://armoured.tres")
	world.add_child(node)
	check_eq(armour_of(node.entity).thickness, 2)
	check_eq(armour_of(world.spawn([prefab, TestArmour.of(6)])).thickness, 6)


func test_a_script_that_is_more_than_columns_is_refused():
	var causes := {
		WithMethod: "the method `heal`",
		WithSetter: "a setter for `points`",
		WithSignal: "the signal `died`",
		WithArray: "`items` of type Array",
		WithNode: "`owner_node` of type Node",
		Untyped: "`anything` without a type",
		FromBadBase: "the method `heal`",
	}
	for type in causes:
		check_eq(world.spawn([type.new()]), null)
		check_error(causes[type])
		check_eq(world.query([type]), null)
		check_error("extend KitComponent instead")
	check_eq(world.entity_count(), 0)


func test_a_dead_proxy_refuses_with_values_of_the_right_type():
	var entity := world.spawn([TestArmour.new()])
	var armour := armour_of(entity)
	entity.despawn()
	var heir := armour_of(world.spawn([TestArmour.of(5)]))
	armour.thickness = 9
	check_error("TestArmour.thickness: the component was removed")
	check_eq([armour.wear, armour.maker.is_alive(), heir.thickness], [0.0, false, 5])
	check_errors([GONE, GONE])
	check_eq(armour_of(entity).thickness, 0)
	check_errors(["get_component: the entity is " + GONE, GONE])
	check(entity.add_component(TestArmour.new()) is TestArmour)
	world.spawn([armour])
	check_errors([GONE, GONE])
	world.free()
	check_eq(heir.thickness, 0)
	check_error("the world was freed")


func test_a_proxy_is_refused_on_another_thread():
	var armour := armour_of(world.spawn([TestArmour.new()]))
	var thread := Thread.new()
	thread.start(func(): armour.thickness += 1)
	thread.wait_to_finish()
	check_errors(["another thread", "another thread"])
	check_eq(armour.thickness, 3)


func test_a_held_proxy_is_the_same_after_a_restore_brings_its_component_back():
	var entities := [world.spawn([TestArmour.of(1)]), world.spawn([TestArmour.of(2)])]
	var held := entities.map(armour_of)
	var snapshot := world.snapshot()
	entities[0].despawn()
	entities[1].remove_component(TestArmour)
	entities[1].add_component(Tag.new())
	world.restore(snapshot)
	check(entities.map(armour_of) == held)
	check_eq(held.map(thickness_of), [1, 2])


func test_a_proxy_is_freed_with_its_entity_and_its_last_holder():
	var entity := world.spawn([TestArmour.new()])
	var proxy: WeakRef = weakref(armour_of(entity))
	entity.despawn()
	check_eq(proxy.get_ref(), null)


func test_callbacks_use_data_while_entities_come_and_go():
	var hedge := ground(0, [Thorns.new(), TestArmour.of(2)])
	ball(Vector2(0, -5), [TestArmour.of(7)])
	steps(3)
	check_eq(world.query([TestArmour]).read(TestArmour, &"thickness"), PackedInt64Array([2, 5]))
	hedge.despawn()
	check_eq(hedge.get_meta(&"thickness"), 2)

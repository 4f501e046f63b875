extends "world_case.gd"
## A KitData script is edited while the game runs.

const BEFORE := "extends KitData\nvar points := 3\nvar speed := 1.5\nvar note := 'old'\n"
const AFTER := "extends KitData\nvar shield := 7\nvar speed := 0.0\nvar points := 0.0\n"


func compile(source: String, script := GDScript.new()) -> GDScript:
	script.source_code = source
	check_eq(script.reload(true), OK)
	return script


func test_fields_that_remain_keep_their_values_in_every_world():
	var script := compile(BEFORE)
	var proxies := [world, new_world()].map(
		func(it): return it.spawn([make(script, {points = 9, speed = 2.5})]).get_component(script)
	)
	compile(AFTER, script)
	for proxy in proxies:
		check_eq([proxy.shield, proxy.speed, proxy.points], [7, 2.5, 9.0])
		check("note" not in proxy)
		check(proxy.entity.get_component(script) == proxy)
	proxies[0].points = 0.25
	check_eq(world.query([script]).read(script, &"points"), PackedFloat64Array([0.25]))


func test_a_spawn_a_query_and_a_step_each_notice_the_edit():
	var script := compile(BEFORE)
	var query := world.query([script])
	var proxy := world.spawn([script.new()]).get_component(script)
	compile(AFTER, script)
	world.spawn([make(script, {shield = 1})])
	check_eq(query.read(script, &"shield"), PackedInt64Array([7, 1]))
	compile(BEFORE, script)
	check(query.fill(script, &"note", "new"))
	compile(BEFORE.replace("1.5", "Vector2.ONE"), script)
	steps()
	check_eq([proxy.speed, proxy.note], [Vector2.ONE, "new"])


## Needs the editor's build: only there does an existing object get its script's new variables.
func test_a_template_from_before_the_edit_gets_the_new_defaults():
	var script := compile("extends KitData\nvar points := 3\n")
	var template = make(script, {points = 5})
	world.spawn([template])
	compile("extends KitData\nvar points := 3\nvar shield := 7\n", script)
	var proxy := world.spawn([template]).get_component(script)
	check_eq([proxy.points, proxy.shield], [5, 7])


func test_an_inner_class_and_its_subclass_follow_the_edit():
	var source := "class Base:\n\textends KitData\n%s\tvar a := 1\n"
	source += "class Sub:\n\textends Base\n\tvar b := 2\n"
	var outer := compile(source % "")
	var proxy := world.spawn([make(outer.Sub, {a = 5, b = 6})]).get_component(outer.Base)
	compile(source % "\tvar first := 'new'\n", outer)
	check_eq([proxy.first, proxy.a, proxy.b], ["new", 5, 6])
	check_eq(world.query([outer.Base]).read(outer.Base, &"a"), PackedInt64Array([5]))


func test_a_snapshot_from_before_the_edit_restores_into_the_new_columns():
	var script := compile(BEFORE)
	world.spawn([make(script, {speed = 4.0})])
	var snapshot := world.snapshot()
	compile(AFTER, script)
	steps()
	for target in [world, new_world()]:
		check(target.restore(snapshot))
		var proxy = target.query([script]).entities()[0].get_component(script)
		check_eq([proxy.shield, proxy.speed], [7, 4.0])


func test_an_edit_that_is_refused_is_reported_once_and_loses_nothing():
	var script := compile(BEFORE)
	var proxy := world.spawn([make(script, {points = 9})]).get_component(script)
	compile(BEFORE + "func heal():\n\tpass\n", script)
	steps(3)
	check_error("the method `heal`")
	check(proxy.points == 9 and world.spawn([script.new()]) == null)
	check_error("the method `heal`")
	compile(AFTER, script)
	check(world.spawn([script.new()]) != null)
	check_eq(proxy.points, 9.0)

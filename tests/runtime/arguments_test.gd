extends TestCase
## Arguments that untyped code gets wrong.


func test_wrong_type_names_the_call_the_parameter_and_both_types():
	var world := KitWorld2D.new()
	add_child(world)
	var freed := Node.new()
	freed.free()
	var mistakes := [
		[Saves, "save", [1, {}], "KitSaves.save: `slot` must be of type String, but is a value of"],
		[Saves, "save", [null, {}], "must be of type String, but is null"],
		[Pools, "acquire", ["res://a.tscn"], "acquire: `scene` must be of type PackedScene"],
		[Pools, "acquire", [Theme.new()], "must be of type PackedScene, but is a Theme"],
		[Pools, "acquire", [Node], "must be of type PackedScene, but is a class"],
		[Pools, "acquire", [freed], "must be of type PackedScene, but is a freed object"],
		[world, "spawn", [[], Vector3.ZERO], "`position` must be of type Vector2"],
	]
	for mistake in mistakes:
		check_eq(mistake[0].callv(mistake[1], mistake[2]), null)
		check_error(mistake[3])
	check_eq(Saves.callv("exists", [1]), false)
	check_error("KitSaves.exists")
	check_eq(world.query([]).count(), 0)


func test_what_the_engine_converts_is_accepted():
	var world := KitWorld2D.new()
	add_child(world)
	check_eq(world.callv("spawn", [[], Vector2i(1, 2)]).transform.position, Vector2(1, 2))
	check_eq(Saves.callv("exists", [&"none"]), false)


func test_property_keeps_its_value():
	var saves := KitSaveSubsystem.new()
	saves.set("directory", 3)
	check_error("must be of type String")
	check_eq(saves.directory, "user://saves")


func test_wrong_count_is_the_engines_own_error():
	Saves.callv("save", ["a"])
	check_error("Method expected 2 argument")

extends "../world_case.gd"
## Random worlds of creatures, and a description of a world that owes nothing to Ferrokit's own.

const NOT_STATE := ["on_use", "height", "_motion", "_think", "_owner"]

var folder := "user://state_%d_%d/" % [OS.get_process_id(), Time.get_ticks_usec()]


func after_each():
	StateItem.release_all()


## FERROKIT_SEED picks other worlds.
func first_seed() -> int:
	return int(OS.get_environment("FERROKIT_SEED")) * 1000


func random_world(world_seed: int, has_bodies: bool) -> KitWorld2D:
	var dice := RandomNumberGenerator.new()
	dice.seed = world_seed
	world = new_world()
	if has_bodies:
		ground()
	for i in dice.randi_range(1, 6):
		var at := Vector2(dice.randf_range(-30, 30), i * -25)
		var creature := StateCreature.new()
		var is_ball := has_bodies and dice.randf() < 0.7
		var entity := (
			ball(at, [creature]) if is_ball else world.spawn([KitMotion2D.new(), creature], at)
		)
		entity.name = "creature %d" % i
		entity.get_component(StateCreature).dice.seed = dice.randi()
	steps(dice.randi_range(0, 60))
	return world


## Each entity with its place and variables. An object is described once, and then has a number.
func describe(described: KitWorld2D) -> String:
	var entities := described.query([]).entities()
	var met := {}
	var lines := []
	for entity in entities:
		var variables := []
		for type in [StateCreature, StateNeeds]:
			if entity.has_component(type):
				variables.append(_describe_variables(entity.get_component(type), entities, met))
		lines.append(var_to_str([entity.name, entity.transform.position, variables]))
	return "\n".join(lines)


func check_same(actual: String, expected: String, label: String):
	var at := 0
	while actual != expected and actual.unicode_at(at) == expected.unicode_at(at):
		at += 1
	var from := maxi(at - 80, 0)
	check_eq(actual.substr(from, 160), expected.substr(from, 160), label)


func check_loaded(result: KitSaveResult):
	check(result.ok and result.message == "", result.message)


func _describe_variables(object: Object, entities: Array, met: Dictionary) -> Dictionary:
	var variables := {}
	for property in object.get_script().get_script_property_list():
		if property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE and property.name not in NOT_STATE:
			variables[property.name] = _describe(object.get(property.name), entities, met)
	return variables


func _describe(value, entities: Array, met: Dictionary):
	var description = value
	if value is Array:
		description = [
			value.get_typed_builtin(), value.get_typed_class_name(), str(value.get_typed_script())
		]
		description += value.map(func(item): return _describe(item, entities, met))
	elif value is Dictionary:
		description = [value.get_typed_key_builtin()]
		for key in value:
			description.append([key, _describe(value[key], entities, met)])
	elif value is KitEntity:
		description = ["entity", entities.find(value)] if value.is_alive() else null
	elif value is Resource:
		description = value.resource_path
	elif value is Object and value in met:
		description = ["object", met[value]]
	elif value is RandomNumberGenerator:
		met[value] = met.size()
		description = [value.seed, value.state]
	elif value is Object:
		met[value] = met.size()
		description = _describe_variables(value, entities, met)
	return description

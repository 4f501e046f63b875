extends KitData
## The GDScript side of the tests of structs: a data component, and code that knows them by name.

@export var charge := 1.5


static func read(target: KitEntity, type: String, field: String) -> Variant:
	return target.get_component(type).get(field)


static func write(target: KitEntity, type: String, field: String, value: Variant) -> void:
	target.get_component(type).set(field, value)


static func double_points(world: KitWorld2D) -> void:
	var query := world.query(["Energy"])
	query.add_field("Energy", &"points", &"points", 1.0)


static func churn(world: KitWorld2D, template: Resource, victim: KitEntity) -> void:
	var positions := PackedVector2Array()
	positions.resize(1000)
	world.spawn_batch([template], positions)
	victim.remove_component("Energy")
	victim.add_component(template)


static func details(world: KitWorld2D, target: KitEntity) -> PackedStringArray:
	var reports: GDScript = load("res://addons/ferrokit/debugger/reports.gd")
	var report: Dictionary = reports.entities("", "%d %s" % [world.get_instance_id(), target.uuid])
	return report.details.map(func(row: Dictionary) -> String: return " ".join(row.cells))

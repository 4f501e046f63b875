## Describes the running game for the debugger's tab.
##
## A report has a "summary" and "rows". A row has a "key" and "cells", and perhaps a "parent" or
## "is_dimmed".

## More would slow the game and the editor, and nobody would read them.
const MOST_ROWS := 500
const MOST_COMPONENTS := 32
const LONGEST_VALUE := 200


static func coroutines(root: Node, filter: String) -> Dictionary:
	var rows: Array[Dictionary] = []
	for launcher in root.find_children("*", "KitCoroutineLauncher", true, false):
		var limit := -1 if filter else MOST_ROWS - rows.size()
		for it: Dictionary in (launcher as KitCoroutineLauncher)._list_coroutines(limit):
			var state := "paused" if it.paused else "running" if it.active else "owner is halted"
			var mode := "physics" if it.mode == KitCoroutineLauncher.PHYSICS else "idle"
			var tag := "" if it.tag == null else str(it.tag)
			var cells := [it.function, _path(it.owner), it.waits_for, state, mode, tag]
			if rows.size() < MOST_ROWS and _matches(cells, filter):
				rows.append({"key": it.id, "parent": it.parent, "cells": cells})
	var total := KitCoroutineLauncher._count_all()
	return {"rows": rows, "summary": _summary("Coroutines", rows.size(), total)}


static func pools(filter: String) -> Dictionary:
	var rows: Array[Dictionary] = []
	var all := KitPools._list_pools()
	for it: Dictionary in all:
		var cells := [str(it.path).trim_prefix("/root/"), it.scene, it.active, it.idle, it.misses]
		if rows.size() < MOST_ROWS and _matches(cells.slice(0, 2), filter):
			rows.append({"key": str(it.path), "cells": cells})
	return {"rows": rows, "summary": _summary("Pools", rows.size(), all.size())}


static func sessions(root: Node, filter: String) -> Dictionary:
	var rows: Array[Dictionary] = []
	var all := root.find_children("*", "KitRollback", true, false)
	for it: KitRollback in all:
		var state := " (waiting)" if it.is_waiting() else "" if it.is_running() else " (stopped)"
		var cells := [_path(it), str(it.tick) + state, "%d ms" % roundi(it.get_ping() * 1000.0)]
		cells += [it.get_rollbacks_per_second(), it.get_dropped_packets(), it._get_last_desync()]
		if rows.size() < MOST_ROWS and _matches(cells, filter):
			rows.append(
				{"key": it.get_instance_id(), "cells": cells, "is_dimmed": not it.is_running()}
			)
	return {"rows": rows, "summary": _summary("Sessions", rows.size(), all.size())}


## Also gives "details": the components of the entity whose row has the key [param selected].
static func entities(filter: String, selected: Variant) -> Dictionary:
	var rows: Array[Dictionary] = []
	var details: Array[Dictionary] = []
	var total := 0
	var worlds := KitWorld2D._list_worlds()
	for world: KitWorld2D in worlds:
		var id := str(world.get_instance_id())
		var step := "Last step: %.2f ms" % (world.get_step_time() * 1000.0)
		rows.append({"key": id, "cells": [_path(world), "", step]})
		total += world.entity_count()
		for it: Dictionary in world._list_entities(filter, MOST_ROWS / worlds.size()):
			var title: String = it.name if it.name else it.uuid.left(8)
			if not it.enabled:
				title += " (disabled)"
			var cells := [title, "%.1f, %.1f" % [it.position.x, it.position.y], it.components]
			var row := {"key": id + " " + it.uuid, "cells": cells, "is_dimmed": not it.active}
			row.parent = id + " " + it.parent if it.parent else id
			rows.append(row)
		if str(selected).begins_with(id + " "):
			details = _details(world.find_by_uuid(str(selected).get_slice(" ", 1)))
	var summary := _summary("Entities", rows.size() - worlds.size(), total)
	return {"rows": rows, "details": details, "summary": summary}


static func _details(entity: KitEntity) -> Array[Dictionary]:
	if not entity:
		return []
	var rows: Array[Dictionary] = [{"key": "uuid", "cells": ["UUID", entity.uuid]}]
	var components := entity.get_components(KitComponent)
	if entity.transform not in components:
		components.push_front(entity.transform)
	for index in mini(components.size(), MOST_COMPONENTS):
		var component := components[index]
		var key := "%d %s" % [index, _type_name(component)]
		rows.append({"key": key, "cells": [_type_name(component), ""]})
		var is_shown := _is_field.bind(_unexported_fields(component, entity))
		for property: Dictionary in component.get_property_list().filter(is_shown):
			var cells := [property.name, _text(component.get(property.name), property)]
			rows.append({"key": key + " " + property.name, "parent": key, "cells": cells})
	return rows


## The fields of a built-in component that only a running game has.
static func _unexported_fields(component: Resource, entity: KitEntity) -> PackedStringArray:
	if component is KitTransform2D and entity.parent:
		return ["local_position", "local_rotation", "local_scale"]
	var fields := PackedStringArray()
	for property in component.get_property_list():
		if property["class_name"] == &"KitEntity" and property.name != "entity":
			fields.append(property.name)
	return fields


static func _is_field(property: Dictionary, unexported: PackedStringArray) -> bool:
	var field: String = property.name
	if field in unexported:
		return true
	var is_shown: int = property.usage & (PROPERTY_USAGE_EDITOR | PROPERTY_USAGE_SCRIPT_VARIABLE)
	return is_shown != 0 and field != "script" and not field.begins_with("resource_")


static func _text(value: Variant, property: Dictionary) -> String:
	if typeof(value) == TYPE_OBJECT and not is_instance_valid(value):
		return "null"
	if value is KitEntity:
		return _title(value as KitEntity)
	if value is int and property.hint == PROPERTY_HINT_ENUM:
		return _enum_label(value, property.hint_string)
	if value is Resource and (value as Resource).resource_path:
		return (value as Resource).resource_path
	return (String.num(value, 3) if value is float else str(value)).left(LONGEST_VALUE)


## As the list calls it.
static func _title(entity: KitEntity) -> String:
	if not entity.is_alive():
		return entity.uuid.left(8) + " (despawned)"
	return entity.name if entity.name else entity.uuid.left(8)


## An option is "Label" or "Label:value".
static func _enum_label(value: int, options: String) -> String:
	var number := -1
	for option in options.split(","):
		number = option.get_slice(":", 1).to_int() if ":" in option else number + 1
		if number == value:
			return option.get_slice(":", 0)
	return str(value)


static func _type_name(component: Resource) -> String:
	var script: Script = component.get_script()
	if not script:
		return component.get_class()
	# The script of a C# struct's proxy has only a resource name, and an inner class has none.
	for name: String in [script.get_global_name(), script.resource_path.get_file()]:
		if name:
			return name
	return script.resource_name if script.resource_name else component.get_class()


static func _path(node: Node) -> String:
	if node and node.is_inside_tree():
		return str(node.get_path()).trim_prefix("/root/")
	return "%s (outside the tree)" % node


static func _matches(cells: Array, filter: String) -> bool:
	return not filter or " ".join(cells).containsn(filter)


static func _summary(what: String, shown: int, total: int) -> String:
	return "%s: %d" % [what, total] + (" (%d shown)" % shown if shown < total else "")

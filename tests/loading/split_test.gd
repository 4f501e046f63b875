extends "res://loading/fixtures/loading_case.gd"
## A scene that is added in parts ends up as Godot's own instance of it. FERROKIT_SEED picks others.

const Part := preload("fixtures/part.gd")

var _dice := RandomNumberGenerator.new()
var _names := 0


func test_random_scenes_come_out_as_from_instantiate():
	_dice.seed = int(OS.get_environment("FERROKIT_SEED"))
	var inner := []
	for i in 24:
		var path := _write(i % 8 * 20 + 3, inner)
		if i % 4 == 3:
			path = _inherit(path)
		var added: Node = await Scenes.add(path, self).wait()
		var whole: Node = load(path).instantiate()
		var added_lines := _describe(added)
		added.free()
		add_child(whole)
		var whole_lines := _describe(whole)
		whole.free()
		check_eq(added_lines.size(), whole_lines.size(), path)
		for line in mini(added_lines.size(), whole_lines.size()):
			if not check_eq(added_lines[line], whole_lines[line], path):
				return
		if i % 8 == 0:
			inner.append(path)
	Part.order.clear()


func _pick(from: Array):
	return from[_dice.randi() % from.size()]


func _write(count: int, inner: Array) -> String:
	var root := Part.new()
	root.name = "Root"
	var nodes := [root]
	var graduals := []
	for i in count:
		var node := _new_node(inner) if i > 0 else KitGradual.new()
		_names += 1
		node.name = "N%d" % _names
		_pick(graduals if graduals and _dice.randf() < 0.6 else nodes).add_child(node)
		node.owner = root
		node.position.x = _dice.randi() % 5
		node.unique_name_in_owner = _dice.randf() < 0.03
		if _dice.randf() < 0.2:
			node.add_to_group("group%d" % (i % 3), true)
		if node.scene_file_path and _dice.randf() < 0.5:
			root.set_editable_instance(node, true)
			node.get_child(0).rotation = 0.5
			nodes.append(node.get_child(0))
		nodes.append(node)
		if node is KitGradual:
			graduals.append(node)
	# Godot packs the connections of an editable instance a second time.
	if count > 3:
		_tie(nodes)
	var scene := PackedScene.new()
	scene.pack(root)
	root.free()
	var path := "user://random_%d.%s" % [_names, _pick(["tscn", "scn"])]
	ResourceSaver.save(scene, path)
	return path


func _new_node(inner: Array) -> Node2D:
	var roll := _dice.randf()
	if roll < 0.1 and inner:
		return load(_pick(inner)).instantiate()
	return KitGradual.new() if roll > 0.96 else Part.new()


func _tie(nodes: Array):
	var shared := Gradient.new()
	shared.resource_local_to_scene = true
	for node in nodes.filter(func(it): return it is Part and not it.scene_file_path):
		var other: Node = _pick(
			[_pick(nodes), nodes[0], node.get_parent(), node].filter(is_instance_valid)
		)
		match _dice.randi() % 24:
			0:
				node.other = other
			1:
				node.others.assign([other, _pick(nodes)])
			2:
				node.resource = shared
			3, 4:
				_connect(node, &"renamed", other.set_meta.bind("heard", _dice.randi() % 9))
			5:
				_connect(other, &"child_entered_tree", node.show.unbind(1), CONNECT_DEFERRED)


func _connect(source: Node, signal_name: StringName, callable: Callable, flags := 0):
	if not source.is_connected(signal_name, callable):
		source.connect(signal_name, callable, CONNECT_PERSIST | flags)


## A scene that inherits another, and adds to its first gradual and to one of its own.
func _inherit(base: String) -> String:
	var gradual: String = load(base).get_state().get_node_name(1)
	var text := '[gd_scene format=3]\n[ext_resource type="PackedScene" path="%s" id="1"]\n' % base
	text += '[node name="Heir" instance=ExtResource("1")]\nrotation = 1.0\n'
	text += '[node name="First" type="Node2D" parent="%s" index="0"]\n' % gradual
	text += '[node name="Own" type="KitGradual" parent="." index="0"]\n'
	for i in 40:
		text += '[node name="Own%d" type="Node2D" parent="Own" index="%d"]\n' % [i, i]
	return Files.write("tscn", text)


## A line for each node, with all that a scene file can say of it.
func _describe(root: Node) -> Array:
	var way := func(node): return str(root.get_path_to(node)) if node else "null"
	var resources := []
	var lines := []
	for node in [root] + root.find_children("*", "", true, false):
		var line := [way.call(node), node.get_class(), node.scene_file_path, way.call(node.owner)]
		line += [node.transform, node.get_groups().filter(func(it): return not it.begins_with("_"))]
		line.append(node.owner != null and node.owner.get_node_or_null("%" + node.name) == node)
		if node is Part:
			if node.resource not in resources:
				resources.append(node.resource)
			line += [way.call(node.other), node.others.map(way), way.call(node.owner_when_ready)]
			line.append(resources.find(node.resource))
			line.append(way.call(node.resource.get_local_scene() if node.resource else null))
		lines.append(str(line + _connections(node, way)))
	return lines


func _connections(node: Node, way: Callable) -> Array:
	var found := []
	for signal_name in [&"renamed", &"child_entered_tree"]:
		for connection in node.get_signal_connection_list(signal_name):
			var callable: Callable = connection.callable
			if connection.flags & CONNECT_PERSIST:
				var arguments := [
					callable.get_bound_arguments(), callable.get_unbound_arguments_count()
				]
				var ends := [signal_name, way.call(callable.get_object()), callable.get_method()]
				found.append(str(ends, arguments, connection.flags & CONNECT_DEFERRED))
	found.sort()
	return found

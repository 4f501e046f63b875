extends "world_case.gd"

var heard := []


func node(components: Array, properties := {}, parent: Node = world) -> KitEntity2D:
	var made = make(KitEntity2D, properties)
	made.components.assign(components)
	parent.add_child(made)
	return made


func holder(properties := {}, parent: Node = world) -> Node2D:
	var made = make(Node2D, properties)
	parent.add_child(made)
	return made


## Frees the node, which must have no parent.
func packed(root: Node) -> PackedScene:
	for child in root.find_children("*", "", true, false):
		child.owner = root
	var scene := PackedScene.new()
	scene.pack(root)
	root.free()
	return scene

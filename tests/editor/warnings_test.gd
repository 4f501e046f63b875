@tool
extends "editor_case.gd"


func check_warning(text: String):
	var warnings: String = row_of(entity, &"components")._warnings.text
	check(text in warnings if text else warnings.is_empty(), "%s in: %s" % [text, warnings])
	await check_dock(entity, text)


## The Scene dock shows warnings on a button.
func check_dock(node: Node, text: String):
	var dock: Node = find_in(EditorInterface.get_base_control(), "SceneTreeDock")[0]
	var tree: Tree = find_in(find_in(dock, "SceneTreeEditor")[0], "Tree")[0]
	var is_shown := func():
		var item := tree.get_root()
		while item.get_text(0) != node.name:
			item = item.get_next_in_tree()
		var tips := range(item.get_button_count(0)).map(
			func(index): return item.get_button_tooltip_text(0, index)
		)
		return text in " ".join(tips) if text else "warning" not in " ".join(tips)
	check(await until(is_shown), "%s: %s in the Scene dock" % [node.name, text])


func test_warnings_follow_the_components():
	var body := KitRigidBody2D.new()
	await give([body])
	await check_warning("has no collider")
	await give([body, KitBoxCollider2D.new(), KitBoxCollider2D.new()])
	await check_warning("")
	await edit(entity, &"sync_mode", KitEntity2D.ENTITY_FOLLOWS_NODE)
	await check_warning("follows the node")
	await edit(body, &"body_type", KitRigidBody2D.KINEMATIC)
	await check_warning("")
	await give([body, KitRigidBody2D.new()])
	await check_warning("only one KitRigidBody2D")
	await give([KitSteering2D.new()])
	await check_warning("nothing to steer")
	await give([Gradient.new()])
	await check_warning("Gradient is no component")
	await give([null])
	await check_warning("is empty")
	await give([KitSprite2D.new()])
	await check_warning("no texture")


func test_data_that_a_world_would_refuse_is_warned_of():
	await choose(add_menu(), "stamina.gd")
	await check_warning("")
	await choose(add_menu(), "not_just_data.gd")
	await check_warning("`items` of type Array")


func test_node_component_replaces_the_prefabs_without_a_warning():
	var prefab := KitPrefab.new()
	prefab.components = [KitRigidBody2D.new(), KitBoxCollider2D.new()]
	await edit(entity, &"prefab", prefab)
	await give([KitRigidBody2D.new()])
	await check_warning("")


func test_entity_between_two_worlds_is_warned():
	var root := Node2D.new()
	add_to(root, KitEntity2D.new()).name = "Entity"
	add_to(root, KitWorld2D.new())
	add_to(root, KitWorld2D.new())
	await open(save(root, "res://two_worlds.tscn"))
	await check_warning("several KitWorld2D")


func test_other_nodes_warn_until_they_are_set_up():
	var root := KitWorld2D.new()
	add_to(root, KitEntity2D.new()).name = "Entity"
	add_to(root, KitSystem.new()).name = "Placed"
	for type in [KitPool, KitPersist, KitSystem]:
		add_to(root.get_node("Entity"), type.new()).owner = root
	await open(save(root, "res://nodes.tscn"))
	await check_dock(scene.get_node("Placed"), "")
	await check_dock(entity.get_node("KitSystem"), "child of a KitWorld2D")
	await check_dock(entity.get_node("KitPool"), "Set Scene")
	await edit(entity.get_node("KitPool"), &"scene", load("res://editor/fixtures/game.tscn"))
	await check_dock(entity.get_node("KitPool"), "")
	await edit(entity.get_node("KitPersist"), &"properties", PackedStringArray(["postion"]))
	await check_dock(entity.get_node("KitPersist"), "postion")
	await edit(entity.get_node("KitPersist"), &"properties", PackedStringArray(["position"]))
	await check_dock(entity.get_node("KitPersist"), "")

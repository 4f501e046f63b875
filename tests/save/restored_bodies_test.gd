extends "support/save_case.gd"
## A restored body is in its saved place and in no other, wherever in the frame the restore is made.

const MOMENTS := ["process", "physics", "contact"]

var _dice := RandomNumberGenerator.new()


func test_bodies_in_2d():
	await _try_all([RigidBody2D, CharacterBody2D, AnimatableBody2D, StaticBody2D], false)


func test_bodies_in_3d():
	await _try_all([RigidBody3D, CharacterBody3D, AnimatableBody3D, StaticBody3D], true)


func _try_all(types: Array, is_3d: bool):
	_dice.seed = 7
	for type in types:
		for moment in MOMENTS:
			for is_carried in [false, true]:
				await _try(type.new(), is_3d, moment, is_carried)


## With [param is_carried], it is the body's parent that is saved.
func _try(body: Node, is_3d: bool, moment: String, is_carried: bool):
	var what := "%s, %s, carried: %s" % [body.get_class(), moment, is_carried]
	var at := func(x): return Vector3(x, 0, 0) if is_3d else Vector2(x, 0)
	var saved_place = at.call(_dice.randi_range(200, 900))
	var level := Node.new()
	var saved: Node = (Node3D.new() if is_3d else Node2D.new()) if is_carried else body
	if is_carried:
		saved.add_child(body)
	_shape(body, is_3d).set("gravity_scale", 0.0)
	var persist := KitPersist.new()
	persist.properties = ["position", "rotation"]
	saved.add_child(persist)
	saved.position = saved_place
	level.add_child(saved)
	add_child(level)
	var data := Saves.capture(level)
	level.remove_child(saved)
	saved.position = at.call(0)
	level.add_child(saved)
	if "linear_velocity" in body and not is_carried:
		persist.properties += PackedStringArray(["linear_velocity"])
		data.nodes.values()[0].properties.linear_velocity = at.call(0)
		body.linear_velocity = at.call(3)
	await physics_frames(3)

	if moment == "process":
		await frames(1)
	elif moment == "contact":
		await _area(level, at.call(0), is_3d).body_entered
	var entered := []
	if moment != "contact":
		_area(level, at.call(0), is_3d).body_entered.connect(entered.append)
	check_ok(Saves.restore(level, data))
	await physics_frames(4)
	var server: Object = PhysicsServer3D if is_3d else PhysicsServer2D
	var in_physics = server.body_get_state(body.get_rid(), server.BODY_STATE_TRANSFORM).origin
	check_near(body.global_position, saved_place, 0.01, what)
	check_near(in_physics, saved_place, 0.01, what + ", in physics")
	check_eq(entered, [], what + ", met at the old place")
	level.free()


func _area(level: Node, place, is_3d: bool) -> Node:
	var area := _shape(Area3D.new() if is_3d else Area2D.new(), is_3d)
	area.position = place
	level.add_child(area)
	return area


func _shape(owner_of_it: Node, is_3d: bool) -> Node:
	var shape: Node = CollisionShape3D.new() if is_3d else CollisionShape2D.new()
	shape.shape = SphereShape3D.new() if is_3d else CircleShape2D.new()
	owner_of_it.add_child(shape)
	return owner_of_it

extends "res://loading/fixtures/loading_case.gd"
## Levels with a world, whose prefabs and components are built on the loader's threads.

const PREFAB := """[gd_resource type="KitPrefab" format=3]
[ext_resource type="Script" path="res://world/health.gd" id="health"]
[sub_resource type="KitRigidBody2D" id="body"]
mass = %d.0
[sub_resource type="KitCircleCollider2D" id="circle"]
radius = 8.0
[sub_resource type="PlaceholderTexture2D" id="texture"]
[sub_resource type="KitSprite2D" id="sprite"]
texture = SubResource("texture")
[sub_resource type="KitComponent" id="health"]
script = ExtResource("health")
points = 4
[resource]
components = Array[Resource]([
SubResource("body"), SubResource("circle"), SubResource("sprite"), SubResource("health")
])
"""

const LEVEL := """[gd_scene format=3]
[ext_resource type="KitPrefab" path="%s" id="prefab"]
[ext_resource type="Script" path="res://world/spy.gd" id="spy"]
[sub_resource type="KitBehaviour" id="spy"]
script = ExtResource("spy")
[sub_resource type="KitChainCollider2D" id="ground"]
points = PackedVector2Array(-99, 50, 99, 50)
[node name="World" type="KitWorld2D"]
gravity = Vector2(0, 2000)
[node name="Ground" type="KitEntity2D" parent="."]
components = Array[Resource]([SubResource("ground")])
[node name="Ball" type="KitEntity2D" parent="."]
position = Vector2(5, 0)
prefab = ExtResource("prefab")
components = Array[Resource]([SubResource("spy")])
"""


func level(mass: int) -> String:
	return Files.write("tscn", LEVEL % Files.write("tres", PREFAB % mass))


func check_played(world: KitWorld2D, mass: int):
	var ball := world.find_by_name("Ball")
	check_eq([world.gravity.y, world.entity_count()], [2000.0, 2])
	check_eq(ball.get_component(KitRigidBody2D).mass, float(mass))
	check(ball.get_component(KitSprite2D).texture is PlaceholderTexture2D)
	check_eq(ball.get_component(load("res://world/health.gd")).points, 4)
	check(ball.get_component(KitBehaviour).updates > 30)
	check_near(world.get_node("Ball").position, Vector2(5, 42), 1.0)


func test_levels_load_side_by_side_while_a_world_runs():
	var masses := range(1, 9)
	var worlds := []
	for has_sub_threads in [false, true]:
		var task := Scenes.load_all(masses.map(level), "PackedScene", has_sub_threads)
		for scene in await task.wait():
			worlds.append(scene.instantiate())
			add_child(worlds[-1])
	await physics_frames(60)
	for index in worlds.size():
		check_played(worlds[index], masses[index % masses.size()])


func test_scene_changes_from_one_world_to_another():
	for mass in [2, 3]:
		await Scenes.change_to(level(mass)).wait()
		await physics_frames(60)
		check_played(current(), mass)


func test_level_can_be_instantiated_and_dropped_on_a_thread():
	var build := func(path):
		load(path).instantiate().free()
		return load(path).instantiate()
	var thread := Thread.new()
	thread.start(build.bind(level(5)))
	var world: KitWorld2D = thread.wait_to_finish()
	add_child(world)
	await physics_frames(60)
	check_played(world, 5)

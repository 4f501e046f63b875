extends "res://world/world_case.gd"
## The game's own classes are made by name, since this project also opens without them.


func native(name: String, properties := {}):
	var component = ClassDB.instantiate(name)
	for property in properties:
		component.set(property, properties[property])
	return component


func press(key: Key, pressed: bool):
	var event := InputEventKey.new()
	event.physical_keycode = key
	event.pressed = pressed
	Input.parse_input_event(event)
	Input.flush_buffered_events()


func test_wasd_moves_a_camera():
	var node := KitEntity2D.new()
	var camera := Camera2D.new()
	node.components = [native("CameraController", {speed = 600.0})]
	node.add_child(camera)
	world.add_child(node)
	press(KEY_D, true)
	steps(6)
	press(KEY_D, false)
	press(KEY_W, true)
	steps(3)
	press(KEY_W, false)
	steps(3)
	check_near(camera.global_position, Vector2(60, -30), 0.01)


func test_a_games_component_has_properties_methods_rules_and_bulk_access():
	var fuel = world.spawn([native("Fuel", {litres = 3.0})]).get_component("Fuel")
	check(fuel is KitComponent)
	check_eq([fuel.draw(), fuel.draw(5.0), fuel.litres], [1.0, 2.0, 0.0])
	fuel.litres = -1.0
	check_error("Fuel.litres: `litres` must be")
	var query := world.query(["Fuel"])
	check(query.write("Fuel", "litres", [7.0]))
	check_eq(query.read("Fuel", "litres"), PackedFloat32Array([7.0]))


func test_a_script_works_with_its_entitys_components():
	world.gravity = Vector2.ZERO
	var rocket := ball(Vector2.ZERO, [native("Fuel", {litres = 0.5}), native("Thruster")])
	steps(60)
	check_eq(rocket.get_component("Fuel").litres, 0.0)
	check_near(rocket.get_component(KitRigidBody2D).linear_velocity, Vector2(0, -500), 0.1)


func test_a_panic_disables_that_script_and_the_game_runs_on():
	var broken := ball(Vector2.ZERO, [native("Fuel"), native("Thruster", {flow = 0.0})])
	var sound := ball(Vector2(100, 0), [native("Fuel"), native("Thruster")])
	steps(30)
	check_errors(["a thruster needs some flow", "Thruster.on_create: it panicked"])
	check(not broken.get_component(KitNativeScript).enabled)
	check_near(sound.get_component("Fuel").litres, 9.0, 0.001)


func test_an_error_disables_the_script_until_it_is_enabled_again():
	var rocket := ball(Vector2.ZERO, [native("Thruster")])
	steps(3)
	check_error("Thruster.on_update: the entity has no Fuel")
	var fuel = rocket.add_component(native("Fuel"))
	rocket.get_component("Thruster").enabled = true
	steps(30)
	check_near(fuel.litres, 9.0, 0.001)


func test_a_scripts_hidden_state_is_rolled_back():
	var guard := world.spawn([native("Patrol")])
	steps(40)
	var bytes := world.snapshot().to_bytes()
	steps(40)
	var position := guard.transform.position
	world.restore(KitSnapshot.from_bytes(bytes))
	steps(40)
	check_eq(guard.transform.position, position)
	check(position.x < 45.0, "it has turned round")

extends "world_case.gd"

var heard := []


class Brick:
	extends KitBehaviour
	signal broken(points: int)


class Echoing:
	extends Brick
	static var echoes := []

	func _init():
		broken.connect(echo)

	func echo(_points):
		echoes.append(entity)


func hear(points, label := ""):
	heard.append(label + str(points))


func test_each_entity_gets_the_connections_of_its_template():
	var brick := Brick.new()
	brick.broken.connect(hear.bind("bound "))
	brick.broken.connect(func(points): heard.append(points))
	for entity in world.spawn_batch([brick], [Vector2.ZERO, Vector2.ONE]):
		entity.get_component(Brick).broken.emit(7)
	world.spawn([]).add_component(brick).broken.emit(8)
	check_eq(heard, ["bound 7", 7, "bound 7", 7, "bound 8", 8])


func test_a_copied_connection_keeps_its_flags():
	var brick := Brick.new()
	brick.broken.connect(hear, CONNECT_ONE_SHOT)
	var copy = world.spawn([brick]).get_component(Brick)
	copy.broken.emit(1)
	copy.broken.emit(2)
	check_eq(heard, ["1"])


func test_a_later_connection_to_the_template_reaches_no_entity():
	var brick := Brick.new()
	var copy = world.spawn([brick]).get_component(Brick)
	brick.broken.connect(hear)
	copy.broken.emit(1)
	check_eq(heard, [])


func test_a_connection_from_init_is_made_once_and_to_the_copy():
	var brick := Echoing.new()
	brick.broken.connect(hear)
	var entity := world.spawn([brick])
	entity.get_component(Brick).broken.emit(1)
	check_eq([Echoing.echoes, heard], [[entity], ["1"]])
	Echoing.echoes.clear()

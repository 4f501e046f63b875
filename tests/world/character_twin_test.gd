extends "twin_case.gd"
## Characters against CharacterBody2D, move by move, in random levels.
##
## Both start each move from the same place with the same velocity. Godot finds contacts by halving
## and pushes out by a part of the depth, so it is off now and then, and a few moves may differ.

const ROOM := 600.0

var _moves := 0
var _differences := []


func test_walks_and_jumps_as_godots_does():
	for level in 12:
		await _build_level()
		for i in 4:
			var hero := _enter()
			hero.set_both("floor_constant_speed", randf() < 0.3)
			hero.set_both("floor_stop_on_slope", randf() < 0.8)
			hero.set_both("slide_on_ceiling", randf() < 0.7)
			hero.set_both("floor_max_angle", randf_range(0.6, 1.0))
			# Godot's needs this to follow a slope downhill.
			hero.set_both("floor_snap_length", 16.0)
			var speed := 0.0
			for step in 300:
				var velocity := hero.character.velocity
				if step % 30 == 0:
					speed = randf_range(-500, 500)
				var jumps := hero.character.is_on_floor() and randf() < 0.03
				_compare(
					hero, Vector2(speed, -randf_range(200, 700) if jumps else velocity.y + 16.0)
				)
	_check_differences(0.02)


func test_floats_as_godots_does():
	for level in 8:
		await _build_level()
		for i in 4:
			var hero := _enter()
			hero.set_both("motion_mode", CharacterBody2D.MOTION_MODE_FLOATING)
			hero.set_both("wall_min_slide_angle", randf_range(0.1, 0.6))
			var velocity := Vector2.ZERO
			for step in 300:
				if step % 50 == 0:
					velocity = Vector2.from_angle(randf() * TAU) * randf_range(100, 900)
				_compare(hero, velocity)
	_check_differences(0.003)


func test_rides_platforms_and_conveyors_as_godots_does():
	var rides := []
	for i in 24:
		var place := Vector2(i * 2000, 0)
		var is_belt := i % 2 == 0
		var deck := twin("static" if is_belt else "kinematic", slab(Vector2(900, 20)), place)
		var drift := Vector2(randf_range(-200, 200), 0.0 if is_belt else randf_range(-200, 200))
		if is_belt:
			deck.node.constant_linear_velocity = drift
			deck.entity.get_component(KitCollider2D).surface_speed = drift.x
		var hero := twin("character", random_shape(6, 20), place - Vector2(0, 35))
		rides.append([hero, randf_range(-100, 100), null if is_belt else deck, drift])
	for step in 90:
		await tick()
		for ride in rides:
			var hero: Twin = ride[0]
			if ride[2] and step >= 30:
				ride[2].node.position += ride[3] * TICK
				ride[2].entity.transform.position += ride[3] * TICK
			for each in [hero.character, hero.node]:
				each.velocity = Vector2(ride[1], each.velocity.y + 16.0)
			hero.move_and_slide()
	for ride in rides:
		var hero: Twin = ride[0]
		# Godot's learns of its platform's move a step late.
		check_near(
			hero.position(), hero.node.position, 1.0 + ride[3].length() * TICK * 2, str(hero)
		)
		check_near(hero.character.get_platform_velocity(), hero.node.get_platform_velocity(), 0.5)


func test_slide_collision_tells_what_godots_tells():
	var wall := twin("static", slab(Vector2(20, 400)), Vector2(30, 0))
	await tick()
	for i in 30:
		var hero := twin("character", random_shape(5, 12))
		hero.set_layers(0, 1)
		hero.set_both("motion_mode", CharacterBody2D.MOTION_MODE_FLOATING)
		check_eq(hero.character.get_last_slide_collision(), null)
		hero.set_velocity(Vector2(randf_range(1000, 2000), randf_range(-900, 900)))
		hero.move_and_slide()
		check_eq(hero.character.get_slide_collision_count(), 1)
		var ours := hero.character.get_slide_collision(0)
		var godots: KinematicCollision2D = hero.node.get_slide_collision(0)
		check_eq(ours.get_collider(), wall.entity)
		check_eq(ours.get_collider_shape(), wall.entity.get_component(KitCollider2D))
		check_eq(ours.get_local_shape(), hero.entity.get_component(KitCollider2D))
		for method in ["get_travel", "get_remainder", "get_collider_velocity"]:
			check_near(ours.call(method), godots.call(method), 0.3, method)
		check_near(ours.get_normal(), godots.get_normal(), 0.01)
		check_near(ours.get_angle(), godots.get_angle(), 0.01)
		check_near(ours.get_position().x, godots.get_position().x, 0.1)
		check_eq(hero.character.get_last_slide_collision().travel, ours.travel)
		check_eq(hero.character.get_slide_collision(1).get_normal(), Vector2.ZERO)
		check_error("the last move has no collision 1")


## A room with a rough floor, and rocks and ledges in its upper part.
func _build_level():
	for child in get_children():
		child.free()
	world = new_world()
	var left := Vector2(-ROOM, 0)
	while left.x < ROOM:
		var right := left + Vector2.from_angle(randf_range(-1.3, 1.3)) * randf_range(30, 120)
		right.y = clampf(right.y, -80, 80)
		twin("static", outline([left, right, Vector2(right.x, 200), Vector2(left.x, 200)]))
		left = right
	for side in [-1, 1]:
		twin("static", slab(Vector2(100, 1000)), Vector2(side * ROOM, 0))
	twin("static", slab(Vector2(ROOM * 2, 100)), Vector2(0, -450))
	for i in 14:
		var rock := twin("static", random_shape(10, 45))
		rock.teleport(Vector2(randf_range(-ROOM, ROOM), randf_range(-200, -40)), randf() * TAU)
	for i in 5:
		var shape := slab(Vector2(randf_range(40, 150), 8))
		shape[0].one_way = true
		shape[1].one_way_collision = true
		twin("static", shape, Vector2(randf_range(-ROOM, ROOM), randf_range(-200, -90)))
	await tick()
	await tick()


func _enter() -> Twin:
	var hero := twin("character", random_shape(6, 20), Vector2(randf_range(-450, 450), -320))
	hero.set_layers(0, 1)
	return hero


func _compare(hero: Twin, velocity: Vector2):
	var start := hero.position()
	var stood_alike: bool = hero.character.is_on_floor() == hero.node.is_on_floor()
	hero.node.position = start
	hero.set_velocity(velocity)
	hero.move_and_slide()
	var test := PhysicsShapeQueryParameters2D.new()
	test.shape = hero.node.get_child(0).shape
	test.transform.origin = hero.position()
	test.collision_mask = 1
	for found in hero.node.get_world_2d().direct_space_state.intersect_shape(test):
		check(found.collider.is_shape_owner_one_way_collision_enabled(0), "%s is in a wall" % hero)
	if not stood_alike:
		return
	_moves += 1
	var ours := hero.character
	var godots: CharacterBody2D = hero.node
	# Pressed into a wedge, Godot's sinks in by a pixel.
	var is_wedged := godots.is_on_floor() and godots.is_on_ceiling()
	var tolerance := 0.5 + velocity.length() * TICK * 0.05 + float(is_wedged)
	if (
		hero.position().distance_to(godots.position) > tolerance
		or ours.is_on_floor() != godots.is_on_floor()
		or absf(ours.velocity.y - godots.velocity.y) > 20.0
	):
		_differences.append("%s, from %s with %s" % [hero, start, velocity])


func _check_differences(share: float):
	var summary := "%d of %d moves differ:\n" % [_differences.size(), _moves]
	check(_differences.size() < _moves * share, summary + "\n".join(_differences.slice(0, 20)))

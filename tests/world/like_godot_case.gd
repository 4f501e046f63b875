extends "world_case.gd"
## Asks the world and Godot's own physics the same random questions.

## In pixels. A question whose answer changes within this distance is not asked.
const MARGIN := 0.4

const NUDGES := [Vector2.ZERO, Vector2.LEFT, Vector2.RIGHT, Vector2.UP, Vector2.DOWN]

var dice := RandomNumberGenerator.new()
## How many of the questions found something.
var hits := 0


## FERROKIT_SEED picks other scenes.
func reseed(play: int):
	dice.seed = play + 1000 * int(OS.get_environment("FERROKIT_SEED"))


func pick(options: Array):
	return options[dice.randi() % options.size()]


func random_point(reach: float) -> Vector2:
	return Vector2(dice.randf_range(-reach, reach), dice.randf_range(-reach, reach))


## It may be mirrored, stretched and skewed.
func random_transform(reach: float) -> Transform2D:
	var scale: Vector2 = pick(
		[Vector2.ONE, Vector2.ONE, Vector2(-1, 1), Vector2(1.5, 1.5), Vector2(0.7, -1.3)]
	)
	var skew: float = pick([0.0, 0.0, 0.0, 0.4])
	return Transform2D(pick([0.0, dice.randf_range(-PI, PI)]), scale, skew, random_point(reach))


## Compares points and rays within `reach` of the origin, in global space.
func compare(reach: float, count: int, label: String):
	await physics_frames(3)
	steps()
	for i in count:
		var mask: int = pick([1, 2, 3, 3])
		var areas := dice.randf() < 0.5
		var from := random_point(reach)
		var what := "%s, from %s with mask %d" % [label, from, mask]
		if not (
			_compare_point(from, mask, areas, what)
			and _compare_ray(from, random_point(reach), mask, areas, what)
		):
			return


func _compare_point(point: Vector2, mask: int, areas: bool, what: String) -> bool:
	var answers := NUDGES.map(func(it): return _nodes_at(point + it * MARGIN, mask, areas))
	if answers.count(answers[0]) < answers.size():
		return true
	hits += answers[0].size()
	var found := {}
	for entity in world.overlap_point(world.to_local(point), mask, [], areas):
		found[entity.source_node] = true
	return check(found == answers[0], "%s: %s, not %s" % [what, found.keys(), answers[0].keys()])


## A ray that starts inside of something is not asked, since Godot's then hits the cuts in that.
func _compare_ray(from: Vector2, to: Vector2, mask: int, areas: bool, what: String) -> bool:
	var space := world.get_world_2d().direct_space_state
	var expected := {}
	for nudge in NUDGES:
		var ray := PhysicsRayQueryParameters2D.create(
			from + nudge * MARGIN, to + nudge * MARGIN, mask
		)
		ray.collide_with_areas = areas
		var answer := space.intersect_ray(ray)
		if nudge == Vector2.ZERO:
			expected = answer
		var way: float = ray.from.distance_to(answer.get("position", ray.to))
		var is_steady := absf(way - from.distance_to(expected.get("position", to))) < 1.5
		if (
			not is_steady
			or answer.get("collider") != expected.get("collider")
			or _nodes_at(ray.from, mask, areas)
		):
			return true
	var hit := world.raycast(world.to_local(from), world.to_local(to), mask, [], areas)
	what += " to %s" % to
	if not check_eq(hit != null, not expected.is_empty(), what):
		return false
	hits += int(hit != null)
	return hit == null or check_near(world.to_global(hit.point), expected.position, 0.6, what)


func _nodes_at(point: Vector2, mask: int, areas: bool) -> Dictionary:
	var query = make(
		PhysicsPointQueryParameters2D,
		{position = point, collision_mask = mask, collide_with_areas = areas}
	)
	var nodes := {}
	for answer in world.get_world_2d().direct_space_state.intersect_point(query, 256):
		nodes[answer.collider] = true
	return nodes

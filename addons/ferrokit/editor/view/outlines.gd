@tool
## The outlines of colliders.

const HALF_TURN_STEPS := 24
## A strip of the ground below a boundary's line, which stands for all of it.
const BOUNDARY: PackedVector2Array = [
	Vector2(-100, 0), Vector2(100, 0), Vector2(80, 20), Vector2(-80, 20), Vector2(-100, 0)
]


## Turns a collider's own space into its entity's.
static func frame(collider: KitCollider2D) -> Transform2D:
	return Transform2D(collider.rotation, collider.offset)


## In the collider's own space. A closed outline ends on its first point.
static func of(collider: KitCollider2D) -> PackedVector2Array:
	if collider is KitCircleCollider2D:
		return capsule((collider as KitCircleCollider2D).radius, 0.0)
	if collider is KitCapsuleCollider2D:
		return capsule(collider.get(&"radius"), collider.get(&"height"))
	if collider is KitBoxCollider2D:
		var half := (collider as KitBoxCollider2D).size / 2.0
		return [-half, Vector2(half.x, -half.y), half, Vector2(-half.x, half.y), -half]
	if collider is KitBoundaryCollider2D:
		return BOUNDARY
	var points: PackedVector2Array = collider.get(&"points")
	if is_closed(collider):
		points.append(points[0])
	return points


static func is_closed(collider: KitCollider2D) -> bool:
	var chain := collider as KitChainCollider2D
	return chain == null or (chain.closed and not chain.disjoint)


## Whether its outline is made of pairs of points, with gaps between them.
static func is_disjoint(collider: KitCollider2D) -> bool:
	return collider is KitChainCollider2D and (collider as KitChainCollider2D).disjoint


## An upright capsule, which is a circle unless it is higher than it is wide.
static func capsule(radius: float, height: float) -> PackedVector2Array:
	var reach := maxf(height / 2.0 - radius, 0.0)
	var points := PackedVector2Array()
	for side: float in [1.0, -1.0]:
		for step in HALF_TURN_STEPS + int(reach > 0.0):
			var spoke := Vector2.from_angle(PI * step / HALF_TURN_STEPS) * radius
			points.append((spoke + Vector2(0, reach)) * side)
	points.append(points[0])
	return points


## Keeps a mover's circles round on a scaled entity. The larger axis of the scale sizes them.
static func circle_frame(scale: Vector2) -> Transform2D:
	var size := scale.abs().maxf(1e-5)
	return Transform2D.IDENTITY.scaled(Vector2.ONE * maxf(size.x, size.y) / size)

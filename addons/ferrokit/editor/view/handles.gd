@tool
## The handles of each kind of component.

const Handle := preload("handle.gd")
const Outlines := preload("outlines.gd")

const SIDES: Array[Vector2] = [Vector2.RIGHT, Vector2.DOWN, Vector2.LEFT, Vector2.UP]
const CORNERS: Array[Vector2] = [Vector2(1, 1), Vector2(-1, 1), Vector2(-1, -1), Vector2(1, -1)]
const SMALLEST := 0.5


static func of(component: Resource, entity_scale: Vector2) -> Array[Handle]:
	var handles: Array[Handle] = []
	if component is KitCollider2D:
		handles = _of_shape(component as KitCollider2D)
		for handle in handles:
			handle.frame = Outlines.frame(component as KitCollider2D)
	elif component is KitMotion2D:
		for property: StringName in [&"hit_radius", &"separation_radius"]:
			if component.get(property) > 0.0:
				var side := Vector2.RIGHT if property == &"hit_radius" else Vector2.LEFT
				handles.append(_length(component, property, side))
				handles[-1].frame = Outlines.circle_frame(entity_scale)
	if component is KitCollider2D or component is KitSprite2D or component is KitLabel2D:
		handles.append(_place(component, &"offset"))
	elif component is KitJoint2D:
		handles.append(_place(component, &"anchor"))
	for handle in handles:
		handle.component = component
	return handles


static func _of_shape(collider: KitCollider2D) -> Array[Handle]:
	var handles: Array[Handle] = []
	if collider is KitBoxCollider2D:
		for side: Vector2 in SIDES + CORNERS:
			handles.append(_box_side(collider as KitBoxCollider2D, side))
	elif collider is KitCircleCollider2D or collider is KitCapsuleCollider2D:
		for side in SIDES:
			if collider is KitCapsuleCollider2D and side.y != 0.0:
				handles.append(_length(collider, &"height", side / 2.0))
				# It is never lower than it is wide.
				var reach := maxf(handles[-1].point.length(), collider.get(&"radius"))
				handles[-1].point = side * reach
			else:
				handles.append(_length(collider, &"radius", side))
	elif collider is not KitBoundaryCollider2D:
		handles = _of_points(collider.get(&"points"), Outlines.is_closed(collider))
	return handles


static func _new(point: Vector2, drag: Callable, kind := Handle.Kind.RESIZE) -> Handle:
	var handle := Handle.new()
	handle.point = point
	handle.drag = drag
	handle.kind = kind
	return handle


static func _place(component: Resource, property: StringName) -> Handle:
	var drag := func(to: Vector2, _alt: bool) -> Dictionary: return {property: to}
	return _new(component.get(property), drag, Handle.Kind.MOVE)


## A handle that sits at [param unit] times the property.
static func _length(component: Resource, property: StringName, unit: Vector2) -> Handle:
	var drag := func(to: Vector2, _alt: bool) -> Dictionary:
		return {property: maxf(to.dot(unit) / unit.length_squared(), SMALLEST)}
	return _new(unit * component.get(property), drag)


## The opposite side stays where it is, or with Alt the centre does.
static func _box_side(box: KitBoxCollider2D, side: Vector2) -> Handle:
	var size := box.size
	var frame := Outlines.frame(box)
	var drag := func(to: Vector2, from_centre: bool) -> Dictionary:
		var growth := to * side - size / 2.0 * side.abs()
		var new_size := (size + growth * (2.0 if from_centre else 1.0)).maxf(SMALLEST)
		var centre := Vector2.ZERO if from_centre else (new_size - size) / 2.0 * side
		return {&"size": new_size, &"offset": frame * centre}
	return _new(size / 2.0 * side, drag)


static func _of_points(points: PackedVector2Array, is_closed: bool) -> Array[Handle]:
	var handles: Array[Handle] = []
	for index in points.size():
		var others := points.duplicate()
		others.remove_at(index)
		handles.append(_new(points[index], _with_point.bind(others, index)))
		handles[-1].removal = {&"points": others}
	for index in points.size() - int(not is_closed):
		var middle := (points[index] + points[(index + 1) % points.size()]) / 2.0
		handles.append(_new(middle, _with_point.bind(points, index + 1), Handle.Kind.ADD_POINT))
	return handles


static func _with_point(
	point: Vector2, _alt: bool, others: PackedVector2Array, index: int
) -> Dictionary:
	var points := others.duplicate()
	points.insert(index, point)
	return {&"points": points}

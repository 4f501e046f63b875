@tool
extends Node2D
## Shows the looks, colliders and joints of its parent, a [KitEntity2D], and keeps its warnings.
##
## It is an internal child with no owner, so it is neither listed nor saved. Each child of the
## node's prefab has a preview of its own among the parts.

signal changed

const Components := preload("../components.gd")
const Looks := preload("looks.gd")
const Outlines := preload("outlines.gd")
const Warnings := preload("../warnings.gd")

## Faint, so that the sprite shows through.
const FILL_ALPHA := 0.2
const SENSOR := Color(0.3, 0.9, 0.9, 0.3)
const DISABLED := Color(0.6, 0.6, 0.6, 0.3)
const HIT_CIRCLE := Color(1.0, 0.35, 0.5)
const SEPARATION := Color(1.0, 1.0, 1.0, 0.35)
const JOINT := Color(1.0, 0.95, 0.4)
## More of a prefab's children and grandchildren would slow each edit.
const MOST_CHILDREN := 256

var _entity: KitEntity2D
## The prefabs below the node's own, down to the child that it shows. Empty for the node itself.
var _line: Array[KitPrefab] = []
var _room := MOST_CHILDREN
var _components: Array[Resource] = []
var _children: Array[KitPrefab] = []
var _is_stale := true
var _is_retired := false
var _lines := Node2D.new()
var _parts := Node2D.new()


func _init() -> void:
	add_child(_parts)
	add_child(_lines)
	_lines.draw.connect(_draw_lines)
	# Over the sprites of all nodes.
	_lines.z_as_relative = false
	_lines.z_index = RenderingServer.CANVAS_ITEM_Z_MAX
	set_notify_transform(true)


func _ready() -> void:
	if _line.is_empty():
		_entity = get_parent()
	refresh()


## An entity cannot be skewed, as a node is that is turned under an uneven scale.
func _notification(what: int) -> void:
	if what == NOTIFICATION_TRANSFORM_CHANGED and global_transform.determinant() != 0.0:
		var shown := global_transform
		var size := Vector2(shown.x.length(), shown.determinant() / shown.x.length())
		var upright := Transform2D(shown.get_rotation(), size, 0.0, shown.origin)
		_parts.transform = shown.affine_inverse() * upright
		_lines.transform = _parts.transform
		_lines.queue_redraw()


func refresh() -> void:
	if _is_retired:
		return
	var holder := _line[-1] as Object if _line else _entity as Object
	var components := Components.spawned_by(holder)
	var children: Array[KitPrefab] = []
	children.assign(Components.children_of(holder).filter(_can_show))
	children = children.slice(0, _room)
	if _is_stale or components != _components or children != _children:
		_watch(components)
		_children = children
		_rebuild()
		changed.emit()
	_lines.queue_redraw()
	if _line.is_empty():
		_entity._show_warnings(Warnings.of(_entity))
	# A click on a node selects its owner, unless that owner's children can be edited.
	var scene := EditorInterface.get_edited_scene_root()
	var is_open := not scene or scene == _entity or scene.is_editable_instance(_entity)
	for part in _parts.get_children():
		part.owner = null if is_open else _entity
		if part.get_script() == get_script():
			part.call(&"refresh")


func retire() -> void:
	_is_retired = true
	for part in _parts.get_children():
		part.owner = null
		if part.get_script() == get_script():
			part.call(&"retire")
	hide()
	queue_free()


## A world refuses a prefab that contains itself.
func _can_show(child: KitPrefab) -> bool:
	return child != _entity.prefab and child not in _line


func _watch(components: Array[Resource]) -> void:
	for component in _components:
		if component.changed.is_connected(_on_component_changed):
			component.changed.disconnect(_on_component_changed)
	_components = components
	for component in _components:
		if not component.changed.is_connected(_on_component_changed):
			component.changed.connect(_on_component_changed)


func _on_component_changed() -> void:
	if not _is_stale:
		_is_stale = true
		refresh.call_deferred()


## The parts are nodes, since the 2D view knows how to pick those.
func _rebuild() -> void:
	_is_stale = false
	transform = Transform2D.IDENTITY
	for part in _parts.get_children():
		part.free()
	for part in Looks.of(_components):
		_parts.add_child(part)
	for component in _components:
		if component is KitCollider2D:
			_add_fill(component as KitCollider2D)
		elif component is KitTransform2D and _line:
			var place := component as KitTransform2D
			transform = Transform2D(place.rotation, place.scale, 0.0, place.position)
	for child in _children:
		_add_child_preview(child)


func _add_child_preview(prefab: KitPrefab) -> void:
	# A constant that names this script would keep it from being freed.
	var preview := new()
	preview._entity = _entity
	preview._line.assign(_line + [prefab])
	preview._room = floori(float(_room) / _children.size()) - 1
	_parts.add_child(preview)


func _add_fill(collider: KitCollider2D) -> void:
	var part: Node2D
	if collider is KitChainCollider2D:
		var line := Line2D.new()
		line.points = Outlines.of(collider)
		# It would draw across the gaps of a disjoint chain.
		var is_hidden := Outlines.is_disjoint(collider)
		line.default_color = Color.TRANSPARENT if is_hidden else _color_of(collider)
		line.width = 3.0
		part = line
	else:
		var polygon := Polygon2D.new()
		polygon.polygon = Outlines.of(collider).slice(1)
		# It is only there to be clicked. A new one would draw its colour twice.
		polygon.color = Color.TRANSPARENT
		part = polygon
	part.transform = Outlines.frame(collider)
	_parts.add_child(part)


func _color_of(collider: KitCollider2D) -> Color:
	if collider.disabled:
		return DISABLED
	return SENSOR if collider.sensor else ProjectSettings.get("debug/shapes/collision/shape_color")


func _draw_lines() -> void:
	for component in _components:
		if component is KitCollider2D:
			_draw_collider(component as KitCollider2D)
		elif component is KitMotion2D:
			var motion := component as KitMotion2D
			_draw_ring(motion.hit_radius, HIT_CIRCLE)
			_draw_ring(motion.separation_radius, SEPARATION)
		elif component is KitJoint2D:
			_draw_joint(component as KitJoint2D)


func _draw_joint(joint: KitJoint2D) -> void:
	for arm: Vector2 in [Vector2(6, 0), Vector2(0, 6)]:
		_lines.draw_line(joint.anchor - arm, joint.anchor + arm, JOINT)
	var path: Variant = null if _line else _entity.get(_entity._get_field_prefix(joint) + "other")
	var other := _entity.get_node_or_null(path) as Node2D if path else null
	if other:
		_lines.draw_dashed_line(joint.anchor, _lines.to_local(other.global_position), JOINT)


func _draw_collider(collider: KitCollider2D) -> void:
	var frame := Outlines.frame(collider)
	var color := Color(_color_of(collider), 1.0)
	var outline := frame * Outlines.of(collider)
	if collider is not KitChainCollider2D and Geometry2D.triangulate_polygon(outline.slice(1)):
		_lines.draw_colored_polygon(outline.slice(1), Color(color, FILL_ALPHA))
	if Outlines.is_disjoint(collider):
		_lines.draw_multiline(outline.slice(0, outline.size() & ~1), color)
	else:
		_lines.draw_polyline(outline, color)
	if collider.one_way:
		var arrow: PackedVector2Array = [
			Vector2.ZERO, Vector2(0, 20), Vector2(-5, 14), Vector2(5, 14), Vector2(0, 20)
		]
		_lines.draw_polyline(frame * arrow, color.inverted())


## These circles keep their size whatever the entity's scale.
func _draw_ring(radius: float, color: Color) -> void:
	if radius > 0.0:
		var frame := Outlines.circle_frame(_lines.global_scale)
		_lines.draw_polyline(frame * Outlines.capsule(radius, 0.0), color)

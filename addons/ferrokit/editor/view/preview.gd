@tool
extends Node2D
## Shows the sprite, colliders and joints of its parent, a [KitEntity2D], and keeps its warnings.
##
## It is an internal child with no owner, so it is neither listed nor saved.

signal changed

const Components := preload("../components.gd")
const Outlines := preload("outlines.gd")
const Warnings := preload("../warnings.gd")

## Faint, so that the sprite shows through.
const FILL_ALPHA := 0.2
const SENSOR := Color(0.3, 0.9, 0.9, 0.3)
const DISABLED := Color(0.6, 0.6, 0.6, 0.3)
const HIT_CIRCLE := Color(1.0, 0.35, 0.5)
const SEPARATION := Color(1.0, 1.0, 1.0, 0.35)
const JOINT := Color(1.0, 0.95, 0.4)
const SPRITE_PROPERTIES: Array[StringName] = [
	&"texture",
	&"modulate",
	&"visible",
	&"z_index",
	&"material",
	&"scale",
	&"flip_h",
	&"flip_v",
	&"hframes",
	&"vframes",
]

var _components: Array[Resource] = []
var _is_stale := true
var _is_retired := false
## Over the sprite, whatever its z index.
var _lines := Node2D.new()
var _parts := Node2D.new()

@onready var _entity: KitEntity2D = get_parent()


func _init() -> void:
	add_child(_parts)
	add_child(_lines)
	_lines.draw.connect(_draw_lines)


func _ready() -> void:
	refresh()


func refresh() -> void:
	if _is_retired:
		return
	var components := Components.spawned_by(_entity)
	if _is_stale or components != _components:
		_watch(components)
		_rebuild()
		changed.emit()
	_entity._show_warnings(Warnings.of(_entity))
	# A click on a node selects its owner, unless that owner's children can be edited.
	var scene := EditorInterface.get_edited_scene_root()
	var is_open := not scene or scene == _entity or scene.is_editable_instance(_entity)
	for part in _parts.get_children():
		part.owner = null if is_open else _entity


func retire() -> void:
	_is_retired = true
	for part in _parts.get_children():
		part.owner = null
	hide()
	queue_free()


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
	for part in _parts.get_children():
		part.free()
	_lines.z_index = 0
	for component in _components:
		if component is KitSprite2D:
			_add_sprite(component as KitSprite2D)
	for component in _components:
		if component is KitCollider2D:
			_add_fill(component as KitCollider2D)
	_lines.queue_redraw()


func _add_sprite(component: KitSprite2D) -> void:
	var sprite := Sprite2D.new()
	for property in SPRITE_PROPERTIES:
		sprite.set(property, component.get(property))
	sprite.position = component.offset
	sprite.frame = component.frame % (component.hframes * component.vframes)
	_parts.add_child(sprite)
	_lines.z_index = component.z_index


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
	part.z_index = _lines.z_index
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
			var anchor := (component as KitJoint2D).anchor
			for arm: Vector2 in [Vector2(6, 0), Vector2(0, 6)]:
				_lines.draw_line(anchor - arm, anchor + arm, JOINT)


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
		_lines.draw_polyline(
			Outlines.circle_frame(_entity.scale) * Outlines.capsule(radius, 0.0), color
		)

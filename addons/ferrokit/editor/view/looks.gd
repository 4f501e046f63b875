@tool
extends Node2D
## Draws a [KitProgressBar2D] or a [KitLabel2D] in the editor. [method of] also makes sprites.

## How full a bar is shown that will get its value from another component.
const SAMPLE_RATIO := 0.7
const LINE_SPACING := 3.0
const SPRITE_PROPERTIES: Array[StringName] = [
	&"modulate", &"visible", &"z_index", &"material", &"scale", &"flip_h", &"flip_v"
]

var _component: Resource


## Nodes that look as the sprite, the bar and the label among some components will.
static func of(components: Array[Resource]) -> Array[Node2D]:
	var nodes: Array[Node2D] = []
	for component in components:
		if component is KitSprite2D:
			nodes.append(_sprite_of(component as KitSprite2D))
	var layer := nodes[0].z_index if nodes else 0
	for type: String in ["KitProgressBar2D", "KitLabel2D"]:
		for component in components:
			if component.is_class(type):
				var node := new()
				var own_layer: int = component.get(&"z_index")
				node._component = component
				node.visible = component.get(&"visible")
				node.z_index = clampi(layer + own_layer, -4096, 4096)
				nodes.append(node)
	return nodes


static func _sprite_of(component: KitSprite2D) -> Sprite2D:
	var sprite := Sprite2D.new()
	for property in SPRITE_PROPERTIES:
		sprite.set(property, component.get(property))
	sprite.position = component.offset
	if component.sprite_frames:
		sprite.texture = _frame_of(component)
	else:
		sprite.texture = component.texture
		sprite.hframes = component.hframes
		sprite.vframes = component.vframes
		sprite.frame = component.frame % (component.hframes * component.vframes)
	return sprite


static func _frame_of(sprite: KitSprite2D) -> Texture2D:
	var frames := sprite.sprite_frames
	var names := frames.get_animation_names()
	if names.is_empty():
		return null
	var animation := String(sprite.animation) if String(sprite.animation) in names else names[0]
	var last := frames.get_frame_count(animation) - 1
	return frames.get_frame_texture(animation, mini(sprite.frame, last)) if last >= 0 else null


func _init() -> void:
	set_notify_transform(true)


func _notification(what: int) -> void:
	if what == NOTIFICATION_TRANSFORM_CHANGED:
		queue_redraw()


## A bar stays upright and keeps its size, and a label is never mirrored.
func drawn_transform() -> Transform2D:
	var offset: Vector2 = _component.get(&"offset")
	if _component is KitProgressBar2D:
		return Transform2D(0.0, global_position + offset)
	var drawn := global_transform
	if drawn.determinant() < 0.0:
		drawn = drawn.scaled_local(Vector2(-1, 1) if drawn.x.x < 0.0 else Vector2(1, -1))
	return drawn.translated_local(offset)


func _draw() -> void:
	if global_transform.determinant() == 0.0:
		return
	draw_set_transform_matrix(global_transform.affine_inverse() * drawn_transform())
	if _component is KitProgressBar2D:
		_draw_bar(_component as KitProgressBar2D)
	else:
		_draw_label(_component as KitLabel2D)


func _draw_bar(bar: KitProgressBar2D) -> void:
	var ratio := SAMPLE_RATIO
	if bar.value_field.is_empty() and bar.max_field.is_empty():
		ratio = 1.0 if bar.value >= bar.max_value else clampf(bar.value / bar.max_value, 0.0, 1.0)
	draw_rect(Rect2(-bar.size / 2, bar.size), bar.background_color)
	draw_rect(Rect2(-bar.size / 2, bar.size * Vector2(ratio, 1.0)), bar.fill_color)


func _draw_label(label: KitLabel2D) -> void:
	var text := TextParagraph.new()
	text.add_string(
		label.text, label.font if label.font else ThemeDB.fallback_font, label.font_size
	)
	var top := -(text.get_size().y + LINE_SPACING * (text.get_line_count() - 1)) / 2
	for line in text.get_line_count():
		var corner := Vector2(-text.get_line_size(line).x / 2, top).floor()
		if label.outline_size > 0:
			var color := label.modulate * label.outline_color
			text.draw_line_outline(get_canvas_item(), corner, line, label.outline_size, color)
		text.draw_line(get_canvas_item(), corner, line, label.modulate)
		top += text.get_line_size(line).y + LINE_SPACING

@tool
## Keeps the labels of a component's rows whole, which Godot cuts off at half of the row.

## The least room for a value beside its label. With less, the value goes under the label.
const NARROWEST_VALUE := 72.0
## What a row puts around its label, including the button that reverts the value.
const LABEL_MARGINS := 40.0
const KEY_BUTTON := 26.0
const USUAL_SHARE := 0.5


## Fits the row now, and whenever its width changes.
static func keep_whole(row: EditorProperty) -> void:
	if not row.has_meta(&"_is_fitted"):
		row.set_meta(&"_is_fitted", true)
		row.resized.connect(_fit.bind(row), CONNECT_DEFERRED)
		_fit.call_deferred(row)


static func _fit(object: Variant) -> void:
	if not is_instance_valid(object):
		return
	var row: EditorProperty = object
	if not row.is_inside_tree() or not row.draw_label or row.size.x <= 0.0:
		return
	var scale := EditorInterface.get_editor_scale()
	var font := row.get_theme_font(&"font", &"Tree")
	var font_size := row.get_theme_font_size(&"font_size", &"Tree")
	var text := font.get_string_size(row.label, HORIZONTAL_ALIGNMENT_LEFT, -1.0, font_size)
	var needed := text.x + LABEL_MARGINS * scale
	row.name_split_ratio = clampf(needed / row.size.x, USUAL_SHARE, 1.0)

	var controls := row.get_children().filter(_holds_the_value)
	if controls.size() == 1:
		var value: Control = controls[0]
		var least := value.get_combined_minimum_size().x
		if value is not CheckBox:
			least = maxf(least, NARROWEST_VALUE * scale)
		if row.keying:
			least += KEY_BUTTON * scale
		# A value that is under its label already, such as a grid of layers, stays there.
		if value.position.y <= 0.0 and needed + least > row.size.x:
			row.set_meta(&"_is_stacked", true)
			row.set_bottom_editor(value)
		elif row.has_meta(&"_is_stacked") and needed + least <= row.size.x:
			row.remove_meta(&"_is_stacked")
			row.set_bottom_editor(null)
	row.update_minimum_size()
	row.queue_sort()
	row.queue_redraw()


static func _holds_the_value(node: Node) -> bool:
	var control := node as Control
	return control and control.visible and control.get_combined_minimum_size().y > 0.0

@tool
extends Tree
## A table whose rows keep their selection and folding from one report to the next.

var _items: Dictionary[Variant, TreeItem] = {}


## Takes the titles of the columns, and the share of the width that each gets.
func _init(shares: Dictionary = {}) -> void:
	columns = maxi(shares.size(), 1)
	column_titles_visible = true
	hide_root = true
	select_mode = SELECT_ROW
	size_flags_horizontal = Control.SIZE_EXPAND_FILL
	size_flags_vertical = Control.SIZE_EXPAND_FILL
	auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	for column in shares.size():
		set_column_title(column, shares.keys()[column])
		set_column_title_alignment(column, HORIZONTAL_ALIGNMENT_LEFT)
		set_column_expand_ratio(column, shares.values()[column])
		set_column_clip_content(column, true)
	create_item()


## Each row has a "key" and "cells". One with the key of an earlier row as "parent" goes under it.
func show_rows(rows: Array) -> void:
	var stale := _items
	_items = {}
	var last_child: Dictionary[TreeItem, TreeItem] = {}
	for row: Dictionary in rows:
		var parent: TreeItem = _items.get(row.get("parent"), get_root())
		var item: TreeItem = stale.get(row.key)
		if item and item.get_parent() == parent:
			stale.erase(row.key)
		else:
			item = parent.create_child()
			item.set_metadata(0, row.key)
		if parent in last_child and item.get_prev() != last_child[parent]:
			item.move_after(last_child[parent])
		last_child[parent] = item
		_items[row.key] = item
		for column in columns:
			item.set_text(column, str(row.cells[column]))
			if row.get("is_dimmed", false):
				item.set_custom_color(column, get_theme_color(&"font_disabled_color", &"Editor"))
			else:
				item.clear_custom_color(column)
	# Freeing an item frees those under it.
	for key: Variant in stale:
		if is_instance_valid(stale[key]):
			stale[key].free()


func selected_key() -> Variant:
	return get_selected().get_metadata(0) if get_selected() else null

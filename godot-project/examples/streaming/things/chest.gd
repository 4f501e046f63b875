extends "usable.gd"

const OPEN := preload("../art/chest_open.svg")

@export var key: Journal.Item
@export var treasure: Journal.Item

var is_open := false:
	set(value):
		is_open = value
		if is_open:
			($Sprite as Sprite2D).texture = OPEN


func use(journal: Journal) -> String:
	if is_open:
		return "The chest is empty."
	if journal.count(key) == 0:
		return "The chest is locked."
	is_open = true
	journal.add(key, -1)
	journal.add(treasure)
	return "You find a %s!" % treasure.title.to_lower()

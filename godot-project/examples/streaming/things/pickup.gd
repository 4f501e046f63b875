extends "usable.gd"
## An item on the ground. Its KitPersist lists nothing, and is what keeps it gone once it is taken.

@export var item: Journal.Item


func _ready() -> void:
	($Sprite as Sprite2D).texture = item.icon


func use(journal: Journal) -> String:
	journal.add(item)
	queue_free()
	return "You pick up the %s." % item.title.to_lower()

@abstract
extends Node2D
## Something that the hero can use from nearby.

const Journal := preload("../journal.gd")

const GROUP := &"usable"


func _init() -> void:
	add_to_group(GROUP)


## Gives what to tell the player.
@abstract func use(journal: Journal) -> String

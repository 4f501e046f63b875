class_name Health
extends KitComponent
## What the hero has left.

@export var points := 100
@export var maximum := 100


func change(amount: int) -> void:
	points = clampi(points + amount, 0, maximum)

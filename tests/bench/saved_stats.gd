class_name SavedStats
extends KitComponent
## A save can only hold a component that has a `class_name`.

@export var points := 10
@export var speed := 1.5
@export var home := Vector2(0.1, 7.3)
@export var title := "orc"
@export var keys: Array[int] = [1, 2]

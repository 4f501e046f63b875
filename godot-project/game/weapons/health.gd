class_name Health
extends KitData
## What the hero or a mite has left. A KitProgressBar2D on the same entity shows it.

@export var points := 100
@export var maximum := 100

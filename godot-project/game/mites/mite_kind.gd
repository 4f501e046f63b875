class_name MiteKind
extends Resource
## What all mites of one kind share.

@export_custom(PROPERTY_HINT_NONE, "suffix:px/s") var speed := 80.0
## The health that it takes from the hero.
@export var bite := 2
@export var score := 1
@export var drops: DropTable
## Of the sparks that it ends in.
@export var color := Color.ORANGE

class_name MiteKind
extends Resource
## What all mites of one kind share.

## The health that it takes from the hero.
@export var bite := 2
@export var score := 1
@export var drops: DropTable
## Of the sparks and the stain that it ends in.
@export var color := Color.ORANGE
@export var stain_scale := 1.0

class_name Campaign
extends Resource
## The waves of one game.

## The same seed and the same inputs give the same game.
@export var random_seed := 1
@export var waves: Array[Wave] = []

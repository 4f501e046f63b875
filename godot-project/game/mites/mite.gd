class_name Mite
extends KitData
## An enemy. It has no code: its KitSteering2D follows the hero's flow field round the walls.

@export var kind: MiteKind
## Whether it crosses lava.
@export var flies := false

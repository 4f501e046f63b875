class_name Mite
extends KitComponent
## An enemy. There are thousands, so what they have in common stays in one shared resource.

@export var kind: MiteKind
@export var health := 1

class_name Explosive
extends KitComponent
## Blows up a moment after it is lit.

@export_custom(PROPERTY_HINT_NONE, "suffix:px") var radius := 190.0
@export var damage := 12
## The impulse that it gives the props around it.
@export var push := 1500.0
@export_custom(PROPERTY_HINT_NONE, "suffix:s") var fuse := 0.15
@export var is_lit := false

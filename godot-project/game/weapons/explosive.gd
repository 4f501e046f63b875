class_name Explosive
extends KitData
## Blows up when its entity is despawned.

@export_custom(PROPERTY_HINT_NONE, "suffix:px") var radius := 170.0
@export var damage := 100
## The impulse that it gives the props around it.
@export var push := 1500.0

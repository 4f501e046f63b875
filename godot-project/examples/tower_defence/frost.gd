extends KitData
## Slows the creeps that its entity touches.

@export_custom(PROPERTY_HINT_NONE, "suffix:s") var seconds := 1.5

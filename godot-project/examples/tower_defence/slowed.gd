extends KitData
## On a creep for as long as it is slowed.

@export var speed_scale := 0.45

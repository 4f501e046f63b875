extends KitData
## An enemy. Its KitPathFollow2D moves it, and its KitProgressBar2D shows its health.

@export var title := "Grub"
@export var health := 30.0
@export var max_health := 30.0
@export var bounty := 1

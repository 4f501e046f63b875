extends KitData
## Marks an entity as an enemy.

@export var health := 3

extends KitData
## What a shot does where it lands. Its KitSteering2D takes it there.

@export var damage := 10.0
## Above 0, it hurts every creep within this distance.
@export_custom(PROPERTY_HINT_NONE, "suffix:px") var splash := 0.0
## Spawned where it lands.
@export var burst: KitPrefab

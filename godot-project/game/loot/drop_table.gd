class_name DropTable
extends Resource
## What an enemy may leave behind.

## How often it leaves anything.
@export_range(0.0, 1.0, 0.001) var chance := 0.1
@export var drops: Array[Drop] = []


## Gives null for no drop.
func roll(random: RandomNumberGenerator) -> KitPrefab:
	if drops.is_empty() or random.randf() >= chance:
		return null
	var weights := PackedFloat32Array()
	for drop: Drop in drops:
		weights.append(drop.weight)
	return drops[random.rand_weighted(weights)].prefab

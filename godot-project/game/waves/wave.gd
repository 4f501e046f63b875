class_name Wave
extends Resource
## Some swarms that arrive one after another.

@export var title := ""
## How many of each prefab the whole wave has.
@export var mites: Dictionary[KitPrefab, int] = {}
@export var swarms := 10
## The time between two swarms.
@export_custom(PROPERTY_HINT_NONE, "suffix:s") var interval := 0.5
## The indices of the vents that the swarms take in turn.
@export var vents: PackedInt32Array = [0]


## How many of a prefab come with one swarm. The first has at least one, so a queen leads her wave.
func share(prefab: KitPrefab, swarm: int) -> int:
	var total := float(mites[prefab])
	return ceili(total * (swarm + 1) / swarms) - ceili(total * swarm / swarms)

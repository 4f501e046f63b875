class_name Wave
extends Resource
## Some swarms that arrive one after another.

@export var title := ""
@export var swarms := 3
## The time between two swarms.
@export_custom(PROPERTY_HINT_NONE, "suffix:s") var interval := 3.0
## How many of each prefab make one swarm.
@export var mites: Dictionary[KitPrefab, int] = {}
## How much of the rim one swarm comes over.
@export_range(1.0, 360.0, 1.0, "radians_as_degrees") var arc := 1.0
## Put on the floor with the first swarm.
@export var barrels := 4

class_name Pickup
extends KitData
## What the hero gains by touching this entity.

## Floats up when it is collected.
@export var caption := ""
@export var sound: AudioStream
@export var score := 0
@export var health := 0
@export var bolts := 0
## Spawned as a child of the hero.
@export var attachment: KitPrefab

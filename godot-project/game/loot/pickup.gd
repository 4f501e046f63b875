class_name Pickup
extends KitComponent
## What the hero gains by touching this entity.

## Floats up when it is collected.
@export var caption := ""
@export var sound: AudioStream
@export var score := 0
@export var health := 0
@export var bolts := 0
## Spawned where it is collected.
@export var releases: KitPrefab

class_name Weapon
extends KitData
## Hurts the mites that it touches: a bolt, a blast, a saw or a rotor.

## Each hit takes up to a quarter more.
@export var damage := 10
## The impulse that it gives a prop.
@export var push := 0.0

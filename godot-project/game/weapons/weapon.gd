class_name Weapon
extends KitComponent
## Hurts the mites that it touches: a bolt, or a rotor.

@export var damage := 1
## How many mites it can hit before it is spent. At 0, it lasts for ever.
@export var hits := 0
## The impulse that it gives a rigid body.
@export var push := 0.0

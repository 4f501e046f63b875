extends Node
## Leaves a stain where a mite ended. Stains are entities, so a rewind takes them back.

@export var world: KitWorld2D
@export var stain: KitPrefab


func _on_combat_mite_destroyed(_kind: MiteKind, at: Vector2) -> void:
	world.spawn([stain], at).transform.rotation = at.x

extends Node2D

const Usable := preload("usable.gd")

const SPEED := 300.0
const REACH := 70.0

## Where it can walk.
@export var island := Rect2()


func _physics_process(delta: float) -> void:
	var direction := Input.get_vector(&"isle_left", &"isle_right", &"isle_up", &"isle_down")
	position = (position + direction * SPEED * delta).clamp(island.position, island.end)


## The nearest thing within reach, or null.
func find_usable() -> Usable:
	var nearest: Usable
	var least := REACH
	for usable: Usable in get_tree().get_nodes_in_group(Usable.GROUP):
		var distance := usable.global_position.distance_to(global_position)
		if distance < least:
			nearest = usable
			least = distance
	return nearest

extends "usable.gd"
## It follows the hero into other chunks. Since its position is kept, the streamer takes it along.

const SPEED := 280.0
const DISTANCE := 90.0

var is_following := false


func _physics_process(delta: float) -> void:
	var hero: Node2D = get_tree().get_first_node_in_group(&"hero")
	if is_following and global_position.distance_to(hero.global_position) > DISTANCE:
		($Sprite as Sprite2D).flip_h = hero.global_position.x < global_position.x
		global_position = global_position.move_toward(hero.global_position, SPEED * delta)


func use(_journal: Journal) -> String:
	is_following = not is_following
	return "The lamb follows you." if is_following else "The lamb waits here."

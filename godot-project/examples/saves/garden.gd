extends ColorRect
## A left click plants a flower, and a right click picks one.

const FLOWER := preload("flower.tscn")
const REACH := 40.0


func _gui_input(event: InputEvent) -> void:
	var click := event as InputEventMouseButton
	if not click or not click.pressed:
		return
	if click.button_index == MOUSE_BUTTON_LEFT:
		_plant(click.position)
	elif click.button_index == MOUSE_BUTTON_RIGHT:
		_pick(click.position)


func flower_count() -> int:
	return get_child_count()


func _plant(at: Vector2) -> void:
	var flower: Node2D = FLOWER.instantiate()
	flower.position = at
	flower.rotation = randf() * TAU
	flower.scale = Vector2.ONE * randf_range(0.8, 1.6)
	flower.self_modulate = Color.from_hsv(randf(), 0.45, 1.0)
	add_child(flower, true)


func _pick(at: Vector2) -> void:
	for flower: Node2D in get_children():
		if flower.position.distance_to(at) < REACH:
			flower.queue_free()

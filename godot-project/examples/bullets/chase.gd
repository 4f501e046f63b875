extends KitSystem
## Steers every enemy towards a node, with one read and one write for the whole crowd.

const Enemy := preload("enemy.gd")

@export var target: Node2D
@export var speed := 45.0


func _ready() -> void:
	query = world.query([Enemy])


func _on_update(_delta: float) -> void:
	var goal := target.position
	var headings: PackedVector2Array = query.read(KitTransform2D, &"position")
	for i: int in headings.size():
		headings[i] = headings[i].direction_to(goal) * speed
	query.write(KitMotion2D, &"velocity", headings)

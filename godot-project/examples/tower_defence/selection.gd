extends Node2D
## Rings the selected tower or creep, and shows how far a tower reaches.

const Tower := preload("tower.gd")

const COLOR := Color(0.31, 0.88, 1.0)

## Null once it is despawned.
var entity: KitEntity:
	get:
		return entity if entity and entity.is_alive() else null


func _process(_delta: float) -> void:
	visible = entity != null
	if visible:
		position = entity.transform.position
		queue_redraw()


func _draw() -> void:
	var tower: Tower = entity.get_component(Tower) if entity else null
	draw_circle(Vector2.ZERO, 34.0 if tower else 22.0, COLOR, false, 2.0, true)
	if tower:
		draw_circle(Vector2.ZERO, tower.reach, Color(COLOR, 0.07))
		draw_circle(Vector2.ZERO, tower.reach, Color(COLOR, 0.5), false, 1.5, true)

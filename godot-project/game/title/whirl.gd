extends KitSystem
## The mites that circle behind the title.

@export var mite: KitPrefab
@export var count := 1500
@export var inner_radius := 500.0
@export var outer_radius := 750.0
@export_custom(PROPERTY_HINT_NONE, "suffix:px/s") var speed := 50.0


func _ready() -> void:
	var places := PackedVector2Array()
	for i: int in count:
		var radius := lerpf(inner_radius, outer_radius, sqrt(randf()))
		places.append(Vector2.from_angle(randf() * TAU) * radius)
	query = world.spawn_batch([mite], places)


func _on_update(_delta: float) -> void:
	var velocities := PackedVector2Array()
	var headings := PackedFloat32Array()
	for place: Vector2 in query.read(KitTransform2D, &"position"):
		var along := place.orthogonal().normalized()
		velocities.append(along * speed)
		headings.append(along.angle())
	query.write(KitMotion2D, &"velocity", velocities)
	query.write(KitTransform2D, &"rotation", headings)

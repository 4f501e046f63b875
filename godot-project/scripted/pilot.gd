extends Node
## Plays the arena that it is a child of: shoots the nearest mite, backs off, and collects pickups.

const Controls := preload("controls.gd")
const TOO_CLOSE := 170.0
const SIGHT := 1500.0
const OBSTACLES := Layers.WALLS | Layers.LAVA

@onready var _arena: Arena = get_parent()


func _init() -> void:
	name = "Pilot"


func _physics_process(_delta: float) -> void:
	var here := _arena.hero.position
	var mite := _arena.world.nearest(here, SIGHT, Layers.MITES)
	var pickup := _arena.world.nearest(here, 260.0, Layers.PICKUPS)
	var aim := here.direction_to(mite.transform.position) if mite else Vector2.ZERO
	var move := -here / 200.0
	if mite and here.distance_to(mite.transform.position) < TOO_CLOSE:
		move += aim.orthogonal() * 0.5 - aim
	elif pickup and not _arena.world.raycast(here, pickup.transform.position, OBSTACLES):
		move = here.direction_to(pickup.transform.position)
	Controls.tilt("aim", aim)
	Controls.tilt("move", move.limit_length())


func _exit_tree() -> void:
	Controls.tilt("aim", Vector2.ZERO)
	Controls.tilt("move", Vector2.ZERO)

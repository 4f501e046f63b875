extends Node2D
## The game as one peer has it.

const Fighter := preload("fighter.gd")
const COLORS: Array[Color] = [Color("4fb7e8"), Color("f2785c")]

@export var title := ""
## Left, right, up, down and fire.
@export var keys: Array[Key] = []
@export var fighter: KitPrefab
@export var crate: KitPrefab

@onready var _world: KitWorld2D = $World
@onready var _rollback: KitRollback = $World/Rollback
@onready var _status: Label = $Status


func _ready() -> void:
	($Title as Label).text = title
	_rollback.input_source = _read_keys
	var places := PackedVector2Array()
	for index: int in 21:
		places.append(Vector2(index % 3 - 1, floori(index / 3.0) - 3) * 46.0)
	_world.spawn_batch([crate], places)


func _process(_delta: float) -> void:
	var figures := [_rollback.get_ping() * 1000.0, _rollback.get_rollbacks_per_second()]
	_status.text = "Waiting" if _rollback.is_waiting() else "Ping %d ms, %d rollbacks/s" % figures


func _read_keys() -> Dictionary:
	var down := keys.map(func(key: Key) -> float: return float(Input.is_physical_key_pressed(key)))
	return {"move": Vector2(down[1] - down[0], down[3] - down[2]), "fire": down[4] > 0.0}


# This is part of a tick: it runs on both peers, and again after a rollback.
func _on_player_joined(player: int) -> void:
	var side := _rollback.players.find(player) % 2
	var entity := _world.spawn([fighter], Vector2(side * 460 - 230, 0))
	entity.name = str(player)
	entity.transform.rotation = side * PI
	(entity.get_component(Fighter) as Fighter).player = player
	(entity.get_component(KitSprite2D) as KitSprite2D).modulate = COLORS[side]


func _on_player_left(player: int) -> void:
	_world.find_by_name(str(player)).despawn()

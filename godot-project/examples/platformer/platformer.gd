extends Node2D
## A level of tiles with a hero, a ferry, crates and coins.

const COIN: KitPrefab = preload("coin.tres")

var _score := 0

@onready var _world: KitWorld2D = $World
@onready var _label: Label = $Score
@onready var _coin_places: PackedVector2Array = ($CoinPlaces as Line2D).points


func _ready() -> void:
	_world.spawn_batch([COIN], _coin_places)
	_show_score()


func _on_hero_collision_started(contact: KitContact2D) -> void:
	var collider := contact.other_collider as KitCollider2D
	if collider and collider.sensor:
		contact.other.despawn()
		_score += 1
		_show_score()


func _show_score() -> void:
	_label.text = "Coins: %d / %d" % [_score, _coin_places.size()]

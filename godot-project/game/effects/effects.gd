extends Node2D
## Shows and sounds what happens. Nothing here changes the game, so none of it is saved or rewound.

## One blast ends hundreds of mites, which would only recycle each other's sparks.
const SPARKS_PER_TICK := 6

@export var pop_sound: AudioStream
@export var blast_sound: AudioStream
@export var bite_sound: AudioStream

var _sparks_left := SPARKS_PER_TICK

@onready var _sparks: KitPool = $Sparks
@onready var _blasts: KitPool = $Blasts
@onready var _captions: KitPool = $Captions


func _physics_process(_delta: float) -> void:
	_sparks_left = SPARKS_PER_TICK


func _on_combat_mite_destroyed(kind: MiteKind, at: Vector2) -> void:
	if _sparks_left == SPARKS_PER_TICK:
		Sounds.play_at(pop_sound, at)
	if _sparks_left > 0:
		_sparks_left -= 1
		var sparks := _sparks.acquire_with({"position": at, "modulate": kind.color})
		_sparks.release_after(sparks, 0.5)


func _on_explosions_exploded(at: Vector2, radius: float) -> void:
	_blasts.acquire_with({"position": at, "radius": radius})
	Sounds.play_at(blast_sound, at)


func _on_loot_collected(pickup: Pickup, at: Vector2) -> void:
	Sounds.play(pickup.sound)
	if pickup.caption:
		_captions.acquire_with({"position": at, "text": pickup.caption})


func _on_walls_crumbled(at: Vector2) -> void:
	_sparks.release_after(_sparks.acquire_with({"position": at, "scale": Vector2(2, 2)}), 0.5)


func _on_combat_hero_bitten() -> void:
	Sounds.play(bite_sound)

class_name Arena
extends Node2D
## Begins and ends a game. The nodes below it do the rest, joined by the scene's signals.

## Played when the scene is run by itself.
@export var campaign: Campaign
@export var music: AudioStream

@onready var world: KitWorld2D = $World
@onready var hero: Hero = $World/Hero
@onready var _waves: Waves = $Waves


func _ready() -> void:
	if Scenes.arguments.has("world"):
		var loaded := world.from_data(Scenes.arguments["world"])
		if not loaded.ok:
			_leave(loaded.message)
			return
	else:
		hero.progress.begin(Scenes.arguments.get("campaign", campaign))
	Sounds.play_music(music)
	_waves.start()


func _exit_tree() -> void:
	# A change of scene does not end a pause.
	get_tree().paused = false


func _leave(message := "") -> void:
	Scenes.arguments = {"message": message}
	Scenes.change_to(Screens.TITLE)


func _on_hero_died() -> void:
	world.auto_step = false
	_waves.stop()


func _on_waves_finished() -> void:
	get_tree().paused = true

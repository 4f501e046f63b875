extends Node

const SoundCase := preload("sound_case.gd")


func _ready():
	Sounds.play_music(SoundCase.tone())
	Sounds.play_at(SoundCase.tone(), Vector2.ZERO)
	await get_tree().create_timer(0.1).timeout
	get_tree().quit()


func _exit_tree():
	Sounds.play(SoundCase.tone())

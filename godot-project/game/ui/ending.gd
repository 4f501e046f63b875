class_name Ending
extends Control
## The screen after a victory or a defeat.

signal quit_requested

@export var hero: Hero
@export var victory_sound: AudioStream
@export var defeat_sound: AudioStream

var is_victory := false


func open(has_won: bool) -> void:
	is_victory = has_won
	var progress := hero.progress
	(%Heading as Label).text = "THE FORGE HOLDS" if has_won else "RUSTED THROUGH"
	(%Tally as Label).text = "%d points  ·  %d mites" % [progress.score, progress.kills]
	(%Hint as Label).visible = not has_won
	Sounds.play(victory_sound if has_won else defeat_sound)
	show()
	(%Quit as Button).grab_focus()


func _on_quit_pressed() -> void:
	quit_requested.emit()

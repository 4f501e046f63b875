extends Control
## Reads the world on each frame, so it is right after a load or a rewind too.

@export var hero: Hero
@export var spawner: Spawner

@onready var _health: ProgressBar = %Health
@onready var _charge: ProgressBar = %Charge
@onready var _wave: Label = %Wave
@onready var _mites: Label = %Mites
@onready var _score: Label = %Score


func _process(_delta: float) -> void:
	var progress := hero.progress
	if not progress.campaign:
		return
	_health.ratio = float(hero.health.points) / hero.health.maximum
	_wave.text = "WAVE %d / %d" % [progress.wave + 1, progress.campaign.waves.size()]
	_mites.text = "%d mites" % spawner.mites.count()
	_score.text = str(progress.score)


func show_charge(ratio: float) -> void:
	_charge.ratio = ratio

extends KitWorld2D
## The rules. Each is the answer to a signal, so no script visits the creeps.

signal ended(is_won: bool)

const Creep := preload("creep.gd")
const Frost := preload("frost.gd")
const Nest := preload("nest.gd")
const Shot := preload("shot.gd")
const Slowed := preload("slowed.gd")

const FLASH_SECONDS := 0.12
const FROZEN := Color(0.4, 0.85, 1.5)

@export var number: KitPrefab
@export var gold := 160
@export var lives := 20

var is_over := false

@onready var creeps := query([Creep])
@onready var nest: Nest = ($Nest as KitEntity2D).entity.get_component(Nest)


func _ready() -> void:
	query([Shot]).watch_collisions(creeps).started.connect(_on_shot_landed)
	query([Frost]).watch_collisions(creeps).started.connect(_on_frost_touched)
	creeps.where(Creep, &"health", 0.0, KitQuery.LESS_EQUAL).entered.connect(_on_creep_killed)
	path_finished.connect(_on_creep_escaped)
	var slowed := query([Slowed])
	slowed.entered.connect(_on_slow_started)
	slowed.exited.connect(_set_pace.bind(1.0, Color.WHITE))


func _on_shot_landed(contact: KitContact2D) -> void:
	var shot: Shot = contact.entity.get_component(Shot)
	var at := contact.other.transform.position
	var text := "%d" % shot.damage
	if shot.splash > 0.0:
		var caught := creeps.within(at, shot.splash)
		caught.add(Creep, &"health", -shot.damage)
		caught.flash(Color.WHITE, FLASH_SECONDS)
		text += " ×%d" % caught.count()
	else:
		var creep: Creep = contact.other.get_component(Creep)
		creep.health -= shot.damage
		var sprite: KitSprite2D = contact.other.get_component(KitSprite2D)
		sprite.flash(Color.WHITE, FLASH_SECONDS)
	var label: KitLabel2D = spawn([number], at).get_component(KitLabel2D)
	label.text = text
	if shot.burst:
		spawn([shot.burst], at)


func _on_frost_touched(contact: KitContact2D) -> void:
	var frost: Frost = contact.entity.get_component(Frost)
	contact.other.add_component_for(Slowed.new(), frost.seconds)


func _on_slow_started(creep: KitEntity) -> void:
	var slowed: Slowed = creep.get_component(Slowed)
	_set_pace(creep, slowed.speed_scale, FROZEN)


func _set_pace(creep: KitEntity, pace: float, tint: Color) -> void:
	var follow: KitPathFollow2D = creep.get_component(KitPathFollow2D)
	follow.speed_scale = pace
	var sprite: KitSprite2D = creep.get_component(KitSprite2D)
	sprite.speed_scale = pace
	sprite.modulate = tint


func _on_creep_killed(killed: KitEntity) -> void:
	var creep: Creep = killed.get_component(Creep)
	gold += creep.bounty
	_remove(killed)


func _on_creep_escaped(creep: KitEntity) -> void:
	lives = maxi(lives - 1, 0)
	_remove(creep)


func _remove(creep: KitEntity) -> void:
	creep.despawn()
	if not is_over and (lives == 0 or nest.is_spent() and creeps.count() == 0):
		is_over = true
		speed_scale = 0.0
		ended.emit(lives > 0)

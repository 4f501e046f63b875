extends Node2D
## A tower defence. This script is the player's side: building, selecting and the speed.

const Battle := preload("battle.gd")
const Creep := preload("creep.gd")
const Selection := preload("selection.gd")
const Tower := preload("tower.gd")

## The towers, in the order of their buttons. The first component of each is its Tower.
@export var kinds: Array[KitPrefab] = []

@onready var _chosen := kinds[0]
@onready var _battle: Battle = $Battle
@onready var _selection: Selection = %Selection
@onready var _status: Label = %Status
@onready var _details: Label = %Details
@onready var _upgrade: Button = %Upgrade


func _process(_delta: float) -> void:
	var figures := [_battle.nest.wave, _battle.nest.waves, _battle.lives, _battle.gold]
	_status.text = "Wave %d / %d     %d lives     %d gold" % figures
	_describe(_selection.entity)


func _unhandled_input(event: InputEvent) -> void:
	var click := _battle.make_input_local(event) as InputEventMouseButton
	if not click or not click.pressed or click.button_index != MOUSE_BUTTON_LEFT:
		return
	var picked := _battle.pick(click.position)
	if picked and picked.node and picked.node.is_in_group(&"pads"):
		picked = _build_on(picked)
	elif picked and picked.parent:
		picked = picked.parent  # A turret stands for its tower.
	var is_selectable := picked and (picked.has_component(Tower) or picked.has_component(Creep))
	_selection.entity = picked if is_selectable else null


func _build_on(pad: KitEntity) -> KitEntity:
	var plan: Tower = _chosen.components.front()
	if _battle.is_over or _battle.gold < plan.price:
		return null
	_battle.gold -= plan.price
	var built := _battle.spawn([_chosen], pad.transform.position)
	pad.despawn()
	return built


func _describe(selected: KitEntity) -> void:
	var tower: Tower = selected.get_component(Tower) if selected else null
	_upgrade.visible = tower != null and tower.level < Tower.TOP_LEVEL
	if tower:
		_details.text = "%s, level %d: %d damage" % [tower.title, tower.level, tower.damage]
		_upgrade.text = "Upgrade  %d" % (tower.price * tower.level)
		_upgrade.disabled = _battle.is_over or _battle.gold < tower.price * tower.level
	elif selected:
		var creep: Creep = selected.get_component(Creep)
		_details.text = "%s: %d / %d" % [creep.title, ceili(creep.health), creep.max_health]
	else:
		_details.text = "Click a pad to build, or a tower or a creep to select it."


func _on_kind_pressed(index: int) -> void:
	_chosen = kinds[index]


func _on_upgrade_pressed() -> void:
	var tower: Tower = _selection.entity.get_component(Tower)
	_battle.gold -= tower.price * tower.level
	tower.upgrade()


func _on_speed_pressed(speed: float) -> void:
	if not _battle.is_over:
		_battle.speed_scale = speed


func _on_battle_ended(is_won: bool) -> void:
	(%Outcome as Label).text = "THE CORE IS SAFE" if is_won else "OVERRUN"

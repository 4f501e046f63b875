extends Node
## Shows damage by flashes, numbers and stains. These are in the world, so a rewind takes them back.

const FLASH_SECONDS := 0.12
## Less than the lifetime of a number.
const TALLY_SECONDS := 0.15
const HEAVY_DAMAGE := 50

@export var world: KitWorld2D
@export var hero: Hero
@export var number: KitPrefab
@export var stain: KitPrefab


func _on_combat_mite_hurt(mite: KitEntity, damage: int) -> void:
	var sprite: KitSprite2D = mite.get_component(KitSprite2D)
	sprite.flash(Color(1, 1, 1, 0.7), FLASH_SECONDS)
	# The small ones go by the hundred, and their numbers would hide the game.
	if mite.has_component(KitProgressBar2D):
		var tally: Tally = mite.get_component(Tally)
		if not tally:
			tally = mite.add_component_for(Tally.new(), TALLY_SECONDS)
			tally.number = _toss_number(mite.transform.position)
		tally.damage += damage
		var label: KitLabel2D = tally.number.get_component(KitLabel2D)
		label.text = str(tally.damage)
		label.font_size = 24 if tally.damage >= HEAVY_DAMAGE else 16


func _on_combat_mite_destroyed(kind: MiteKind, at: Vector2) -> void:
	var left := world.spawn([stain], at)
	left.transform.rotation = at.x
	left.transform.scale = Vector2.ONE * kind.stain_scale
	var sprite: KitSprite2D = left.get_component(KitSprite2D)
	sprite.modulate = kind.color


func _toss_number(from: Vector2) -> KitEntity:
	var tossed := world.spawn([number], from)
	var motion: KitMotion2D = tossed.get_component(KitMotion2D)
	motion.velocity = motion.velocity.rotated(hero.progress.random.randf_range(-1.2, 1.2))
	return tossed

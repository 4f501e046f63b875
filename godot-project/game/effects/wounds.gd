extends Node
## Shows damage by flashes, numbers and stains. These are in the world, so a rewind takes them back.

const FLASH_SECONDS := 0.12

@export var world: KitWorld2D
@export var hero: Hero
@export var number: KitPrefab
@export var stain: KitPrefab


func _on_combat_mite_hurt(mite: KitEntity, damage: int) -> void:
	var sprite: KitSprite2D = mite.get_component(KitSprite2D)
	sprite.flash(Color(1, 1, 1, 0.7), FLASH_SECONDS)
	# The small ones go by the hundred, and their numbers would hide the game.
	if mite.has_component(KitProgressBar2D):
		var shown := world.spawn([number], mite.transform.position)
		var label: KitLabel2D = shown.get_component(KitLabel2D)
		label.text = str(damage)
		var motion: KitMotion2D = shown.get_component(KitMotion2D)
		var random := hero.progress.random
		motion.velocity = motion.velocity.rotated(random.randf_range(-1.5, 1.5))
		motion.velocity *= random.randf_range(0.5, 1.3)


func _on_combat_mite_destroyed(kind: MiteKind, at: Vector2) -> void:
	var left := world.spawn([stain], at)
	left.transform.rotation = at.x
	left.transform.scale = Vector2.ONE * kind.stain_scale
	var sprite: KitSprite2D = left.get_component(KitSprite2D)
	sprite.modulate = kind.color

class_name Brood
extends KitBehaviour
## Makes the queen stop now and then, swell, and let out her young.

@export var young: KitPrefab
@export var count := 24
@export_custom(PROPERTY_HINT_NONE, "suffix:s") var interval := 4.0
@export_custom(PROPERTY_HINT_NONE, "suffix:s") var labour := 0.8


func _on_create() -> void:
	entity.every(interval, _swell)


func _swell() -> void:
	_act(&"swell", 0.0)
	entity.after(labour, _give_birth)


func _give_birth() -> void:
	var steering: KitSteering2D = get_component(KitSteering2D)
	var born := Spawner.spawn_heap(world, young, count, transform.position)
	born.fill(KitSteering2D, &"target", steering.target)
	_act(&"walk", 1.0)


func _act(animation: StringName, speed_scale: float) -> void:
	var sprite: KitSprite2D = get_component(KitSprite2D)
	sprite.play(animation)
	var steering: KitSteering2D = get_component(KitSteering2D)
	steering.speed_scale = speed_scale

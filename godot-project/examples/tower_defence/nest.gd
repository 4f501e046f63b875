extends KitBehaviour
## Sends the waves. Its timers count the world's time, so they keep up at any speed.

const Creep := preload("creep.gd")

@export var grub: KitPrefab
@export var beetle: KitPrefab
@export var waves := 6
@export_custom(PROPERTY_HINT_NONE, "suffix:s") var pause := 7.0
@export_custom(PROPERTY_HINT_NONE, "suffix:s") var interval := 0.16

var wave := 0

var _left := 0


func _on_create() -> void:
	entity.after(1.0, _start_wave)


func is_spent() -> bool:
	return wave == waves and _left == 0


func _start_wave() -> void:
	wave += 1
	_left = 10 + 15 * wave
	_send()


func _send() -> void:
	_left -= 1
	var sent := world.spawn([beetle if _left % 12 == 0 else grub])
	var creep: Creep = sent.get_component(Creep)
	creep.max_health *= 0.85 + 0.15 * wave * wave
	creep.health = creep.max_health
	var follow: KitPathFollow2D = sent.get_component(KitPathFollow2D)
	follow.v_offset = (_left * 2 % 5 - 2) * 7.0
	if _left > 0:
		entity.after(interval, _send)
	elif wave < waves:
		entity.after(pause, _start_wave)

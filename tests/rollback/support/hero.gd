extends KitBehaviour
## Walks by its player's input, and fires from a child with a random spread and a timed reload.

var player := 0
var hits := 0
var is_loaded := true

var _rollback: KitRollback


func _on_create():
	_on_snapshot_restored()
	entity.spawn_child([], Vector2(0, -16)).name = "muzzle"


func _on_snapshot_restored():
	_rollback = KitRollback.of(world)


func _on_update(_delta):
	var input: Dictionary = _rollback.get_input(player)
	get_component(KitRigidBody2D).linear_velocity = input.move * 200.0
	if input.fire and is_loaded:
		is_loaded = false
		entity.after(0.1, reload)
		var motion := KitMotion2D.new()
		motion.velocity = Vector2(KitRandom.of(world).randi_range(-200, 200), -400)
		motion.hit_radius = 4.0
		motion.lifetime = 0.5
		motion.max_hits = 1
		world.spawn([motion], entity.find_child("muzzle").transform.position)
		_rollback.once(world.hear.bind(player, _rollback.tick), "%d %d" % [player, _rollback.tick])
		_rollback.on_confirmed(world.count_shot.bind(player, _rollback.tick))


func _on_collision_started(_contact):
	hits += 1


func reload():
	is_loaded = true

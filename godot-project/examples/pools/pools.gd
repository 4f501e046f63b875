extends Node2D
## A turret sprays pooled bullets at rocks. The counts show that the pools soon stop growing.

const BULLET := preload("bullet.tscn")
const ARMS := 5

@onready var _turret: Node2D = $Turret
@onready var _sparks: KitPool = $SparkPool
@onready var _counts: Label = $Counts


func _physics_process(delta: float) -> void:
	_turret.rotation += 0.9 * delta


func _process(_delta: float) -> void:
	var bullets := Pools.get_pool(BULLET)
	_counts.text = (
		"Bullets: %d active, %d idle\nSparks: %d active, %d idle"
		% [
			bullets.active_count(),
			bullets.idle_count(),
			_sparks.active_count(),
			_sparks.idle_count()
		]
	)


func _on_fire_timer_timeout() -> void:
	for arm in ARMS:
		var bullet: Area2D = Pools.acquire(BULLET)
		bullet.rotation = _turret.rotation + TAU * arm / ARMS
		bullet.position = _turret.position + bullet.transform.x * 36.0
		# The next reuse undoes this connection, so it is never made twice.
		bullet.connect("hit", _on_bullet_hit)
		Pools.release_after(bullet, 2.5)


func _on_bullet_hit(point: Vector2) -> void:
	var spark := _sparks.acquire_with({"position": point})
	_sparks.release_after(spark, 0.5)

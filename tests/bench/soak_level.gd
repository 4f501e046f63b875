extends Node2D
## A level that keeps making and ending entities, pooled nodes, coroutines, sounds and saves.

const SLOT := "soak"

static var _bullet: PackedScene

var _world: KitWorld2D
var _entities: Array[KitEntity] = []
var _sound := AudioStreamWAV.new()
var _texture := PlaceholderTexture2D.new()
var _frame := 0
var _counts := {}


class Mortal:
	extends KitBehaviour
	@export var hits := 0

	func _on_collision_started(_contact):
		hits += 1


class Bullet:
	extends Node2D

	func _on_pool_acquire():
		create_tween().tween_property(self, "modulate:a", 0.0, 1.0)
		Coroutines.start(self, _blink)

	func _blink(co: KitCoroutine):
		while await co.seconds(0.05):
			visible = not visible


func _ready():
	_sound.data = PackedByteArray(range(200))
	_world = KitWorld2D.new()
	add_child(_world)
	_world.collision_started.connect(func(_contact): _count("contact"))
	var ground := KitBoxCollider2D.new()
	ground.size = Vector2(4000, 50)
	_world.spawn([ground], Vector2(0, 60))
	if not _bullet:
		var root := Bullet.new()
		var body := KitEntity2D.new()
		body.components = [KitMotion2D.new()]
		body.free_on_despawn = false
		root.add_child(body)
		body.owner = root
		_bullet = PackedScene.new()
		_bullet.pack(root)
		root.free()
	Coroutines.every(self, 0.1, _count.bind("timer"))


func _physics_process(_delta):
	_frame += 1
	_churn_entities()
	Pools.release_after(Pools.acquire(_bullet), 0.2)
	var coroutine := Coroutines.start(self, _errand)
	if _frame % 3 == 0:
		coroutine.stop()
	if _frame % 10 == 0:
		Sounds.play(_sound)
	if _frame % 50 == 0:
		_count("restore" if _world.restore(_world.snapshot()) else "failure")
	if _frame % 200 == 0:
		_save_and_load()


func has_done_everything() -> bool:
	var kinds := ["contact", "timer", "errand", "restore", "save"]
	return _counts.has_all(kinds) and not _counts.has("failure")


func _churn_entities():
	var sprite := KitSprite2D.new()
	sprite.texture = _texture
	var parts := [KitRigidBody2D.new(), KitCircleCollider2D.new(), sprite, Mortal.new()]
	var entity := _world.spawn(parts, Vector2(_frame % 40 * 15, 0))
	entity.name = "ball %d" % entity.get_instance_id()
	_entities.append(entity)
	if _entities.size() > 30:
		_entities.pop_front().despawn()
	var spark := KitMotion2D.new()
	spark.lifetime = 0.1
	_world.spawn_batch([spark, sprite], [Vector2.ZERO, Vector2.ONE])


func _errand(co: KitCoroutine):
	await co.any([_nap.bind(0.03), _nap.bind(9.0)])
	await co.wait_signal(_world.collision_started, 0.1)
	_count("errand")


func _nap(co: KitCoroutine, seconds: float):
	await co.seconds(seconds)


func _save_and_load():
	var data := _world.to_data()
	_count("load" if _world.from_data(data).ok else "failure")
	_entities.assign(_world.query([Mortal]).entities())
	var state := {"frame": _frame, "names": _entities.map(func(entity): return entity.name)}
	Saves.save_async(SLOT, state).finished.connect(
		func(result): _count("save" if result.ok else "failure")
	)
	_count("load" if Saves.load(SLOT).data == state else "failure")


func _count(what: String):
	_counts[what] = _counts.get(what, 0) + 1

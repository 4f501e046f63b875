extends Benchmark
## One scene that is never left, so that nothing is cleaned up by the way.

const USES := 1_000_000
const USES_PER_FRAME := 100
const WARM_UP := USES / 10
const USES_PER_SAVE := 50
const SLOTS := 200
const ALLOWED_MIB := 15.0

var _world := KitWorld2D.new()
var _bullet := PackedScene.new()
var _saves := KitSaveSubsystem.new()
var _templates := [KitRigidBody2D.new(), KitCircleCollider2D.new(), KitSprite2D.new(), Loot.new()]
var _entities: Array[KitEntity] = []
var _errands := 0
var _saved := 0


class Loot:
	extends KitBehaviour
	@export var items := ["coin"]


class Bullet:
	extends Node2D
	signal hit

	func blink(co: KitCoroutine):
		while await co.seconds(0.02):
			visible = not visible


## A use acquires and releases a pooled node that runs a tween and a coroutine, spawns and despawns
## a named entity, and runs a tagged coroutine to its end or cancels it. Every 50th also saves in
## the background. The figure is the highest resident memory after the first 100,000 uses, less the
## highest during them. Only Linux tells it.
func bench_a_million_uses():
	var root := Bullet.new()
	_bullet.pack(root)
	root.free()
	add_child(_world)
	var peaks := [0.0, 0.0]
	for use in USES:
		_use(use)
		if use % USES_PER_FRAME == 0:
			await physics_frames(1)
			var phase := int(use >= WARM_UP)
			peaks[phase] = maxf(peaks[phase], process_mib())
		if use % (USES_PER_SAVE * SLOTS) == 0:
			print("@@progress ", use)
			# Frames pass faster than in a game, and would outrun the disk.
			while _saved < use / USES_PER_SAVE:
				await frames(1)
	while _saved < USES / USES_PER_SAVE or Coroutines.count() > 0:
		await frames(1)
	Pools.unregister_all()
	check(_errands == USES / 2, "%d errands ended" % _errands)
	if peaks[0] > 0.0:
		var work := "resident memory after a million uses, against after warm-up"
		report_growth(work, peaks[1], peaks[0], ALLOWED_MIB, "MiB")


func _use(use: int):
	var bullet: Bullet = Pools.acquire(_bullet)
	bullet.hit.connect(func(): print(use))
	bullet.create_tween().tween_property(bullet, "position:x", 100.0, 1.0)
	Coroutines.start(bullet, bullet.blink)
	Pools.release_after(bullet, 0.05)

	var errand := Coroutines.start(self, _errand)
	errand.tag = StringName("errand %d" % use)
	if use % 2:
		errand.cancel()

	_entities.append(_world.spawn(_templates, Vector2(use % 300 * 25, 0)))
	_entities[-1].name = "entity %d" % use
	if _entities.size() == 300:
		_entities.pop_front().despawn()

	if use % USES_PER_SAVE == 0:
		var slot := "slot %d" % (use / USES_PER_SAVE % SLOTS)
		_saves.save_async(slot, {"use": use, "bag": range(100)}).finished.connect(_on_saved)


func _errand(co: KitCoroutine):
	if await co.seconds(0.05):
		_errands += 1


func _on_saved(result: KitSaveResult):
	check(result.ok, result.message)
	_saved += 1

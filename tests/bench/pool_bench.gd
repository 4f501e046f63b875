extends Benchmark

const ROUNDS := 5
const FRAMES_PER_ROUND := 8

var _per_frame := 500
var _on_tick := Callable()


func _physics_process(_delta):
	if _on_tick:
		_on_tick.call()


## In each physics tick, the 500 bullets of the tick before go and 500 others are placed on a grid,
## from _physics_process and with the default reset. A bullet is an Area2D with a shape and a
## sprite. Whole frames are timed, so deferred work, physics and freeing count. The two sides take
## turns, and the median frame of each is reported.
func bench_three_node_bullets():
	var times := await _compare(_bullet(1, null))
	report_faster("500 three-node bullets a tick, pooled", times[0], times[1], 2.0)


## The same, for a bullet with a script of four variables that connects body_entered in _ready.
func bench_scripted_bullets():
	var times := await _compare(_bullet(1, Bullet))
	report_faster("500 scripted three-node bullets a tick, pooled", times[0], times[1], 2.0)


## The same, for a bullet with 19 sprites.
func bench_21_node_bullets():
	var times := await _compare(_bullet(19, null))
	report_faster("500 21-node bullets a tick, pooled", times[0], times[1], 2.0)


## One node is acquired and released a million times, 1,000 times a frame. Each use starts a
## coroutine and awaits a tween, which the release ends, and changes the node's data. The figures
## are the highest of the last half over the highest of the first tenth: the engine's memory, and
## where /proc tells it the process's, which includes Rust's.
func bench_memory_over_a_million_cycles():
	var root := Node2D.new()
	root.name = "Blinker"
	root.set_script(Blinker)
	var scene := _pack(root)
	Pools.register(scene, self, 1)
	var samples := []
	for frame in 1000:
		for i in 1000:
			Pools.release(Pools.acquire(scene))
		await frames(1)
		samples.append([OS.get_static_memory_usage() / 1048576.0, process_mib()])
	check(Coroutines.count() == 0)
	Pools.unregister(scene)
	for column in 2:
		var megabytes := samples.map(func(sample): return sample[column])
		var work: String = "a million pool cycles, %s memory" % ["engine", "process"][column]
		if megabytes.max() > 0:
			report_cost(work, megabytes.slice(500).max(), megabytes.slice(0, 100).max(), 1.01, "MB")


## 800 nodes with a tween each are recycled one at a time, against 80.
func bench_tenfold_tweens():
	report_tenfold("the pooled nodes with tweens", recycled_tweens)


## A list is filled with 10,000 pooled rows, against 1,000.
func bench_tenfold_rows():
	report_tenfold("the pooled rows", pooled_rows)


## Pooled three-node bullets, 5,000 a frame against 500.
func bench_tenfold():
	report_tenfold("the pooled bullets", pooled_bullets)


func pooled_bullets(scale: int) -> float:
	_per_frame *= scale
	var scene := _bullet(1, null)
	var container := Node2D.new()
	add_child(container)
	Pools.register(scene, container, _per_frame * 2)
	var times := []
	for i in ROUNDS:
		times.append_array(await _frame_times(_replace_pooled.bind(scene)))
		Pools.get_pool(scene).release_all()
	times.sort()
	return times[times.size() >> 1]


func recycled_tweens(scale: int) -> float:
	var pool := Pools.register(_pack(Node2D.new()), self, 0)
	pool.max_size = 80 * scale
	pool.overflow = KitPool.OVERFLOW_RECYCLE_OLDEST
	var recycle := func():
		for i in pool.max_size:
			var node := pool.acquire()
			node.create_tween().tween_property(node, "position:x", 1000.0, 10.0)
	var times := []
	for i in ROUNDS:
		var start := Time.get_ticks_usec()
		recycle.call()
		await frames(2)
		times.append((Time.get_ticks_usec() - start) / 1000.0)
	return times.slice(1).min()


func pooled_rows(scale: int) -> float:
	var list := Control.new()
	add_child(list)
	var pool := Pools.register(_pack(Control.new()), list, 1000 * scale)
	var fill := func():
		for i in pool.initial_size:
			pool.acquire()
		pool.release_all()
	return median_ms(fill)


func _compare(scene: PackedScene) -> Array:
	var pooled := []
	var plain := []
	for i in ROUNDS:
		var container := Node2D.new()
		add_child(container)
		plain.append_array(await _frame_times(_replace_plain.bind(scene, container)))
		container.free()
		container = Node2D.new()
		add_child(container)
		Pools.register(scene, container, _per_frame * 2)
		pooled.append_array(await _frame_times(_replace_pooled.bind(scene)))
		check(Pools.get_pool(scene).active_count() == _per_frame)
		container.free()
	Pools.unregister(scene)
	pooled.sort()
	plain.sort()
	return [pooled[pooled.size() >> 1], plain[plain.size() >> 1]]


func _frame_times(replace: Callable) -> Array:
	_on_tick = replace.bind([])
	await frames(4)
	var times := []
	for i in FRAMES_PER_ROUND:
		times.append(await frame_ms(1))
	_on_tick = Callable()
	await frames(1)
	return times


func _replace_pooled(bullets: Array, scene: PackedScene):
	for bullet: Node in bullets:
		Pools.release(bullet)
	bullets.clear()
	for i in _per_frame:
		var bullet: Node2D = Pools.acquire(scene)
		bullet.position = Vector2(i % 25, i / 25.0) * 40.0
		bullets.append(bullet)


func _replace_plain(bullets: Array, scene: PackedScene, container: Node):
	for bullet: Node in bullets:
		bullet.queue_free()
	bullets.clear()
	for i in _per_frame:
		var bullet: Node2D = scene.instantiate()
		bullet.position = Vector2(i % 25, i / 25.0) * 40.0
		container.add_child(bullet)
		bullets.append(bullet)


func _bullet(sprites: int, script: Script) -> PackedScene:
	var root := Area2D.new()
	root.name = "Bullet"
	root.collision_layer = 2
	root.set_script(script)
	var shape := CollisionShape2D.new()
	shape.shape = CircleShape2D.new()
	root.add_child(shape, true)
	var texture := PlaceholderTexture2D.new()
	for i in sprites:
		var sprite := Sprite2D.new()
		sprite.texture = texture
		root.add_child(sprite, true)
	return _pack(root)


func _pack(root: Node) -> PackedScene:
	for child in root.get_children():
		child.owner = root
	var scene := PackedScene.new()
	scene.pack(root)
	root.free()
	return scene


class Bullet:
	extends Area2D
	var velocity := Vector2.ZERO
	var damage := 1
	var pierces := 0
	var shooter: Node

	func _ready():
		body_entered.connect(_hit)

	func _hit(_body):
		pierces -= 1


class Blinker:
	extends Node2D
	var blinks := {"times": []}

	func _on_pool_acquire():
		blinks.times.append(1)
		Coroutines.start(self, _blink)
		var fade := create_tween()
		fade.tween_property(self, "modulate:a", 0.0, 1.0)
		await fade.finished
		hide()

	func _blink(co):
		var local := [1, 2, 3]
		await co.seconds(1.0)
		visible = local.is_empty()

extends "world_case.gd"
## Animated sprites, health bars and damage numbers. A figure is the mean of whole frames.

## How many frames a damage number lasts.
const NUMBER_FRAMES := 50

var sheet := ImageTexture.create_from_image(Image.create(64, 8, false, Image.FORMAT_RGBA8))


class Health:
	extends KitData

	@export var points := 100.0
	@export var max_points := 100.0


## Creeps and pooled damage numbers as nodes, each kind moved by one loop.
class Lane:
	extends Path2D
	var creeps: Array[PathFollow2D] = []
	var bars: Array[ProgressBar] = []
	var numbers: Array[Label] = []
	var next_number := 0

	func _physics_process(delta: float):
		for creep in creeps:
			creep.progress += 60.0 * delta
		for number in numbers:
			number.position.y -= 40.0 * delta
			number.modulate.a -= 1.0 / NUMBER_FRAMES
		for hit in roundi(float(numbers.size()) / NUMBER_FRAMES):
			var index := randi() % creeps.size()
			var damage := randi_range(1, 30)
			bars[index].value -= damage
			var number := numbers[next_number]
			next_number = (next_number + 1) % numbers.size()
			number.text = str(damage)
			number.position = creeps[index].position
			number.modulate.a = 1.0


func walk_cycle() -> SpriteFrames:
	var cycle := SpriteFrames.new()
	cycle.set_animation_speed(&"default", 10.0)
	for frame in 8:
		var region := Rect2(frame * 8, 0, 8, 8)
		cycle.add_frame(&"default", make(AtlasTexture, {atlas = sheet, region = region}))
	return cycle


## The mean time of frames in each of which a script does some work.
func frames_with(scene: Node, work: Callable, count: int) -> float:
	get_tree().physics_frame.connect(work)
	await frames(3)
	var time := await frames_of(scene, count) if count else 0.0
	get_tree().physics_frame.disconnect(work)
	return time


## All walk, each on some frame of one cycle. If they are animated, one in a hundred is flashed in
## each frame.
func walkers(count: int, is_animated: bool, frame_count: int) -> float:
	seed(1)
	var world := new_world()
	var look = make(KitSprite2D, {sprite_frames = walk_cycle(), playing = is_animated})
	var motion = make(KitMotion2D, {velocity = Vector2(30, 0)})
	var crowd := world.spawn_batch([look, motion], grid(count, 500, 2.0))
	var starts := PackedInt64Array(range(count).map(func(_it): return randi() % 8))
	crowd.write(KitSprite2D, &"frame", starts)
	var sprites: Array[KitSprite2D] = []
	sprites.assign(crowd.entities().map(func(it): return it.get_component(KitSprite2D)))
	var flashes := roundi(count / 100.0) if is_animated else 0
	var strike := func():
		var first := Engine.get_physics_frames() % 100
		for index in flashes:
			sprites[first + index * 100].flash(Color.WHITE, 0.1)
	return await frames_with(world, strike, frame_count)


func animated_sprites(scale: int, stage := "work") -> float:
	return await walkers(10000 * scale, true, 12 if stage == "work" else 0)


## The still ones walk too, since a world in which nothing changes is not drawn again at all.
## `tests/world/pictures/effects.gd` counts the draw calls.
func bench_animated_sprites():
	var best := await best_of(3, walkers.bind(50000, true, 120), walkers.bind(50000, false, 120))
	report_cost("50,000 animated sprites, 500 flashing, against still ones", best[0], best[1], 1.5)


func winding_path() -> Curve2D:
	var curve := Curve2D.new()
	for index in 12:
		curve.add_point(Vector2(index * 100, index % 2 * 600), Vector2(-50, 0), Vector2(50, 0))
	return curve


func creeps(count: int, frame_count: int) -> float:
	seed(1)
	var world := new_world()
	var path = make(KitPathFollow2D, {curve = winding_path(), speed = 60.0})
	var bar = make(KitProgressBar2D, {value_field = &"points", max_field = &"max_points"})
	var crowd := world.spawn_batch([path, sprite(), Health.new(), bar], grid(count, 1, 0.0))
	var gap: float = path.curve.get_baked_length() / count
	var starts := PackedFloat32Array(range(count).map(func(it): return it * gap))
	crowd.write(KitPathFollow2D, &"progress", starts)
	var all := crowd.entities()
	var label := KitLabel2D.new()
	var rise = make(KitMotion2D, {velocity = Vector2(0, -40), fade_time = NUMBER_FRAMES / 60.0})
	var strike := func():
		for hit in roundi(count / 10.0 / NUMBER_FRAMES):
			var creep: KitEntity = all[randi() % count]
			var damage := randi_range(1, 30)
			creep.get_component(Health).points -= damage
			label.text = str(damage)
			world.spawn([label, rise], creep.transform.position)
	for frame in NUMBER_FRAMES:
		strike.call()
		world.step(1.0 / 60.0)
	return await frames_with(world, strike, frame_count)


func creeps_with_bars(scale: int, stage := "work") -> float:
	return await creeps(5000 * scale, 12 if stage == "work" else 0)


## On both sides a script strikes 20 creeps in each frame, which keeps 1,000 numbers in the air.
func bench_creeps_with_bars_and_numbers():
	var ours := await creeps(10000, 200)
	var lane = make(Lane, {curve = winding_path()})
	add_child(lane)
	for index in 10000:
		var bar = make(ProgressBar, {show_percentage = false, size = Vector2(32, 4), value = 100})
		var creep = make(PathFollow2D, {rotates = false})
		creep.add_child(make(Sprite2D, {texture = texture}))
		creep.add_child(bar)
		lane.add_child(creep)
		creep.progress_ratio = index / 10000.0
		lane.creeps.append(creep)
		lane.bars.append(bar)
	for index in 1000:
		lane.numbers.append(make(Label, {text = "0"}))
		lane.add_child(lane.numbers[-1])
	var work := "10,000 creeps with bars and 1,000 numbers, against nodes"
	report_faster(work, ours, await frames_of(lane, 30), 15)


func edited_crowd(is_edited: bool) -> float:
	var world := new_world()
	var parts := [sprite(), make(KitMotion2D, {velocity = Vector2(30, 0)})]
	world.spawn_batch(parts, grid(50000, 500, 2.0))
	var hero: KitSprite2D = world.spawn(parts).get_component(KitSprite2D)
	var edit := func():
		if is_edited:
			hero.modulate = Color.from_hsv(randf(), 1.0, 1.0)
	return await frames_with(world, edit, 120)


func bench_one_edited_sprite():
	var best := await best_of(3, edited_crowd.bind(true), edited_crowd.bind(false))
	report_cost("50,000 moving sprites of which one is tinted, against none", best[0], best[1], 2)


## The nodes are not sorted, since only a real renderer does that.
func bench_y_sorted_textures():
	seed(1)
	var world := new_world({y_sort_enabled = true})
	var textures := range(8).map(func(_it): return texture.duplicate())
	var looks := []
	for index in 10000:
		looks.append({texture = textures[index % 8], position = Vector2(randf(), randf()) * 1000})
		var motion = make(KitMotion2D, {velocity = Vector2.from_angle(index) * 60.0})
		var look = make(KitSprite2D, {texture = looks[-1].texture})
		world.spawn([look, motion], looks[-1].position)
	var ours := await frames_of(world, 120)
	var level := new_level()
	var nodes: Array[Sprite2D] = []
	nodes.assign(looks.map(func(it): return make(Sprite2D, it)))
	nodes.map(level.add_child)
	var walk := func():
		for node in nodes:
			node.position += Vector2.ONE
	var work := "10,000 y-sorted sprites with 8 textures, against Sprite2D"
	report_faster(work, ours, await frames_with(level, walk, 60), 1)


func bench_tenfold():
	report_instructions("ten times the animated sprites", animated_sprites, 1, 10, 12)
	report_tenfold("the animated sprites", animated_sprites)
	report_instructions("ten times the creeps with bars", creeps_with_bars, 1, 10, 12)
	report_tenfold("the creeps with bars", creeps_with_bars)

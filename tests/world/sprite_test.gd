extends "world_case.gd"
## Animations, bars, labels and picking, as scripts see them. `drawing_test.gd` has the pictures.

const NAMES: Array[StringName] = [&"default", &"walk", &"hit", &"die"]

var texture := ImageTexture.create_from_image(Image.create(20, 10, false, Image.FORMAT_RGBA8))


class Health:
	extends KitData

	@export var points := 3


class Meddler:
	extends KitComponent

	var charge: float:
		get:
			if entity.is_alive():
				entity.despawn()
			return 1.0


## An animation's frames are equally long. A node spends the rest of a tick at the speed of the
## frame that it has just left, so it strays from uneven durations.
func random_frames(dice: RandomNumberGenerator) -> SpriteFrames:
	var made := SpriteFrames.new()
	for animation in NAMES:
		if not made.has_animation(animation):
			made.add_animation(animation)
		made.set_animation_speed(animation, dice.randf_range(3.0, 40.0))
		made.set_animation_loop(animation, animation in NAMES.slice(0, 2))
		var duration := dice.randf_range(0.5, 2.5)
		for frame in dice.randi_range(2, 5):
			made.add_frame(animation, texture, duration)
	return made


func one_shot() -> SpriteFrames:
	var made := SpriteFrames.new()
	made.add_frame(&"default", texture)
	made.set_animation_loop(&"default", false)
	made.set_animation_speed(&"default", 30.0)
	return made


func test_random_calls_play_as_on_an_animated_sprite_node():
	var dice := RandomNumberGenerator.new()
	dice.seed = 17
	var library := random_frames(dice)
	var node: AnimatedSprite2D = make(AnimatedSprite2D, {sprite_frames = library})
	add_child(node)
	var entity := world.spawn([make(KitSprite2D, {sprite_frames = library})])
	var sprite: KitSprite2D = entity.get_component(KitSprite2D)
	var heard := [[], []]
	world.sprite_animation_finished.connect(func(_it, animation): heard[0].append(animation))
	node.animation_finished.connect(func(): heard[1].append(node.animation))
	await frames(1)
	# Until its frame is set, a node takes the first one to have a duration of 1.
	node.frame = 0
	node.play()
	var differences := []
	for tick in 1500:
		var action := dice.randi() % 70
		var animation := NAMES[dice.randi() % NAMES.size()]
		var speed := dice.randf_range(0.3, 2.0)
		for player: Object in [sprite, node]:
			match action:
				0, 1, 2:
					player.play(animation)
				3:
					player.play()
				4:
					player.pause()
				5:
					player.stop()
				6:
					player.animation = animation
				7:
					player.speed_scale = speed
				8:
					library.set_animation_speed(animation, speed * 20.0)
		steps()
		await frames(1)
		var ours := [sprite.animation, sprite.frame, sprite.playing, heard[0].size()]
		if ours != [node.animation, node.frame, node.is_playing(), heard[1].size()]:
			differences.append([tick, ours])
	check_eq(differences, [])
	check(heard[0] == heard[1] and not heard[0].is_empty(), str(heard))


func test_unknown_animation_is_one_error_and_changes_nothing():
	var entity := world.spawn([make(KitSprite2D, {sprite_frames = one_shot()})])
	var sprite: KitSprite2D = entity.get_component(KitSprite2D)
	sprite.play(&"fly")
	check_error('("default"), but is "fly"')
	sprite.animation = &"fly"
	check_error('but is "fly"')
	world.query([KitSprite2D]).fill(KitSprite2D, &"animation", &"fly")
	check_error('but is "fly"')
	sprite.flash(Color.WHITE, -1.0)
	check_error("`seconds`")
	check_eq(sprite.animation, &"default")


func test_listener_may_despawn_the_others_that_finished_and_play_again():
	var looks := [make(KitSprite2D, {sprite_frames = one_shot()})]
	var crowd := world.spawn_batch(looks, [Vector2.ZERO, Vector2.ZERO]).entities()
	var heard := []
	var listen := func(entity: KitEntity, _animation: StringName):
		heard.append(entity)
		if crowd[1].is_alive():
			crowd[1].despawn()
		entity.get_component(KitSprite2D).play()
	world.sprite_animation_finished.connect(listen)
	steps(4)
	check_eq(heard, [crowd[0], crowd[0]])


func test_looks_come_back_from_a_save():
	var library := one_shot()
	library.add_animation(&"hit")
	library.add_frame(&"hit", texture)
	library.add_frame(&"hit", texture)
	library.take_over_path("res://frames.tres")
	var looks := {
		KitSprite2D: {sprite_frames = library, animation = &"hit", frame = 1, playing = false},
		KitLabel2D: {text = "[b]12: שלום\n", font_size = 9},
		KitProgressBar2D: {component = &"Health", value_field = &"points"},
	}
	world.spawn(looks.keys().map(func(it): return make(it, looks[it])))
	var copy := new_world()
	check(copy.from_data(world.to_data()).ok)
	for type in looks:
		var component := copy.query([type]).first().get_component(type)
		for field: String in looks[type]:
			check_eq(component.get(field), looks[type][field], field)
	check_eq(copy.checksum(), world.checksum())


func test_pick_finds_the_topmost_sprite_that_is_shown():
	var look = make(KitSprite2D, {texture = texture})
	var lower := world.spawn([look], Vector2(0, 2))
	var upper := world.spawn([look], Vector2(12, 0))
	var id_of := func(it): return it.get_instance_id() if it else 0
	var picks := func(): return [-9, 5, 21, 23].map(func(x): return world.pick(Vector2(x, 0)))
	check(picks.call().map(id_of) == [lower, upper, upper, null].map(id_of))
	world.y_sort_enabled = true
	check(picks.call().map(id_of) == [lower, lower, upper, null].map(id_of))
	upper.transform.rotation = PI / 2
	lower.get_component(KitSprite2D).visible = false
	check(picks.call().map(id_of) == [null, null, null, null].map(id_of))
	check_eq(world.pick(Vector2(12, 9)), upper)
	upper.transform.scale = Vector2.ZERO
	check(world.pick(Vector2(12, 0)) == null)
	world.pick(Vector2(NAN, 0))
	check_error("`point`")


func test_overlong_text_is_refused():
	var label: KitLabel2D = make(KitLabel2D, {text = "é".repeat(10000)})
	label.text += "!"
	check_error("at most 10000 characters long, but is a text of 10001 characters")
	check_eq(label.text.length(), 10000)


func test_bar_with_a_wrong_field_is_reported_once():
	var bar = make(KitProgressBar2D, {value_field = &"points", max_field = &"most"})
	world.spawn_batch([Health.new(), bar], [Vector2.ZERO, Vector2.ONE])
	await frames(4)
	check_error("has no int or float named `most`")


func test_getter_that_a_bar_reads_may_despawn_its_entity():
	var bar = make(KitProgressBar2D, {value_field = &"charge"})
	var entities := [0, 1].map(func(_it): return world.spawn([bar]))
	entities.map(func(it): return it.add_component(Meddler.new()))
	await frames(2)
	check_eq(world.entity_count(), 0)


func test_world_lets_go_of_textures_and_frames_that_no_sprite_has():
	var resources := [GradientTexture2D.new(), one_shot(), FontVariation.new()]
	var references := resources.map(weakref)
	world.spawn([make(KitSprite2D, {texture = resources[0]})])
	world.spawn([make(KitSprite2D, {sprite_frames = resources[1]})])
	world.spawn([make(KitLabel2D, {text = "1", font = resources[2]})])
	resources.clear()
	await frames(2)
	world.clear()
	steps(256)
	await frames(2)
	check_eq(references.map(func(it): return it.get_ref()), [null, null, null])

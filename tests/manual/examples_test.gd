extends "manual_case.gd"
## The first GDScript example of each page does what the page says.
##
## A test supplies only what its example leaves to the reader's game. xtask plays the tutorial.

const SoundCase := preload("../sound/sound_case.gd")


func only(world: KitWorld2D, type) -> KitEntity:
	var found := world.query([type]).entities()
	check_eq(found.size(), 1, "entities")
	return found[0]


func test_every_page_with_an_example_has_a_test():
	var tests := text_of("tests/manual/examples_test.gd")
	for page in DirAccess.get_files_at(checkout().path_join("docs")):
		var has_example := GDSCRIPT in text_of("docs/" + page)
		# That page's example is a test itself.
		if has_example and page != "development.md":
			check('example("docs/%s")' % page in tests, page + " has no test")


func test_streamed_chunk_is_as_it_was_saved():
	var chunk := preload("../streaming/fixtures/chunk_text.gd").new()
	chunk.chest("Chest", Vector2.ONE).save("user://chunk_0_0.tscn")
	var game: Node = compile(example("docs/streaming.md").replace("res://world/", "user://")).new()
	game.add_child(Node2D.new())
	game.get_child(0).name = "Player"
	add_child(game)
	await game.streamer.wait()
	game.streamer.get_chunk(Vector2i.ZERO).get_node("Chest").value = 3
	game.save_game()
	game.get_node("Player").position.x = 9000
	await game.streamer.wait()
	await game.load_game()
	check_eq(game.streamer.get_chunk(Vector2i.ZERO).get_node("Chest").value, 3)


func test_readme_ball_drops_and_bounces():
	var ball := only(add(example("README.md")).get_child(0), KitRigidBody2D)
	await physics_frames(75)
	check(ball.transform.position.y > 300.0, "it fell")
	check(ball.get_component(KitRigidBody2D).linear_velocity.y < -100.0, "it rises again")


func test_shield_goes_along_with_its_tank_until_it_is_switched_off():
	var world := new_world()
	var shield: KitEntity = run(example("docs/hierarchy.md"), "shield", world)
	check_eq(shield.transform.position, Vector2(180, 0))
	check_eq(world.query([]).count(), 2)


func test_struck_goblin_flashes_and_shows_its_damage():
	var frames := SpriteFrames.new()
	for animation in [&"walk", &"die"]:
		frames.add_animation(animation)
		frames.add_frame(animation, GradientTexture2D.new())
	frames.set_animation_loop(&"die", false)
	provide("res://goblin_frames.tres", frames)
	var world: KitWorld2D = add(example("docs/sprites.md"))
	var goblin := only(world, KitProgressBar2D)
	check_eq(world.pick(Vector2(200, 100)), goblin)
	world.strike(goblin, 4)
	check_eq(only(world, KitLabel2D).get_component(KitLabel2D).text, "4")
	check_eq(goblin.get_component(KitSprite2D).animation, &"walk")
	world.strike(goblin, 6)
	await physics_frames(45)
	check_eq(world.entity_count(), 0)


func test_turret_fires_upwards_from_its_moving_tank():
	var world: KitWorld2D = add(example("docs/from-nodes.md")).get_child(0)
	await physics_frames(45)
	var shell := only(world, KitMotion2D)
	check_near(shell.transform.position, Vector2(30, -112), 15.0)


func test_coroutine_blinks_until_the_shield_expires():
	var node := add("extends Node2D\n" + example("docs/coroutines.md"))
	await frames(18)
	check(not node.visible)
	node._on_shield_expired()
	check(node.visible)
	check_eq(Coroutines.count(), 0)


func test_pooled_bullet_hurts_and_is_released():
	var parts := example("docs/pools.md").split("# In bullet.gd:")
	var bullet_script := compile("extends Area2D\nvar damage := 3\n" + parts[1])
	provide("res://bullet.tscn", scene_of(bullet_script.new()))
	var gun := add("extends Node2D\nvar muzzle := self\n" + parts[0].replace("Bullet", "Area2D"))
	var pool := Pools.get_pool(gun.BULLET)
	pool.container = self
	var bullets := []
	pool.acquired.connect(bullets.append)
	gun.position = Vector2(5, 6)
	gun.shoot()
	gun.shoot()
	check_eq(bullets[0].position, Vector2(5, 6))

	var enemy := add("extends Node2D\nvar health := 5\nfunc hurt(points): health -= points")
	bullets[0]._on_body_entered(enemy)
	check_eq([enemy.health, pool.active_count()], [2, 1])
	await frames(125)
	check_eq(pool.active_count(), 0)
	Pools.unregister_all()


func test_sound_and_music_outlive_their_node():
	provide("res://hit.wav", SoundCase.tone())
	provide("res://boss.ogg", SoundCase.tone())
	add("extends Node2D\n" + example("docs/sounds.md")).die()
	await frames(2)
	check_eq(get_child_count(), 0)
	check(Sounds.is_playing(load("res://hit.wav")))
	check_eq(Sounds.get_music().stream, load("res://boss.ogg"))


func test_saved_position_is_a_vector_again():
	check_eq(run(example("docs/saves.md"), "loaded.data.position"), Vector2(8, 2))


func test_settings_are_in_their_slot():
	run(example("docs/save-settings.md"), "null")
	check_eq(Saves.load("settings").data.resolution, Vector2i(1920, 1080))


func test_memory_storage_holds_a_save():
	var saves := KitSaveSubsystem.new()
	var source := example("docs/save-storage.md").replace("class_name MemoryStorage", "")
	saves.storage = compile(source).new()
	check(saves.save("slot1", 3).ok)
	check_eq([saves.load("slot1").data, saves.storage.files.keys()], [3, ["slot1.save"]])


func test_password_hides_a_save():
	var bytes = run(example("docs/save-encryption.md"), "Saves.to_bytes(3)")
	check_eq(Saves.from_bytes(bytes).data, 3)
	Saves.default_subsystem = null
	check_eq(Saves.from_bytes(bytes).error, ERR_UNAUTHORIZED)


func test_migration_turns_gold_into_coins():
	Saves.default_subsystem.version = 2
	check(Saves.save("patched", {"gold": 3}).ok)
	check_eq(run(example("docs/save-patches.md"), 'Saves.load("patched").data'), {"coins": 300})
	Saves.default_subsystem = null


func test_saved_level_gets_its_positions_back():
	var level := Node2D.new()
	var persist := KitPersist.new()
	persist.properties = ["position"]
	level.add_child(persist)
	level.position = Vector2(3, 4)
	add_child(level)
	var source := example("docs/save-levels.md").replace("\n\n", "\nlevel.position.x = 0\n")
	compile("func run(level: Node2D):\n" + source.indent("\t")).new().run(level)
	check_eq(level.position, Vector2(3, 4))


func test_door_leads_through_the_loading_screen_to_the_cave():
	var cave := Node.new()
	cave.name = "Cave"
	ResourceSaver.save(scene_of(cave), "user://cave.tscn")
	var source := example("docs/loading.md").replace("res://levels/", "user://")
	add("extends Node\n" + source)._on_door_entered()
	await get_tree().scene_changed
	check(get_tree().current_scene is KitCutScene)
	await get_tree().scene_changed
	check_eq(get_tree().current_scene.name, &"Cave")
	check_eq(Scenes.arguments, {"door": "north"})
	get_tree().unload_current_scene()


func test_world_ball_is_moved_and_thrown_up():
	var ball := only(add(example("docs/world.md")).get_child(0), KitSprite2D)
	check_eq(ball.transform.position, Vector2(10, -100))
	await physics_frames(10)
	check(ball.transform.position.y < -120.0)


func test_spikes_hurt_what_falls_on_them():
	var node := add(example("docs/world-scripts.md"))
	await physics_frames(60)
	check_eq(only(node.get_child(0), node.Health).get_component(node.Health).points, 2)


func test_tower_kills_the_leading_creeps_in_range():
	var game := add(example("docs/queries.md"))
	for x in [0, 170, 190, 250]:
		game.world.spawn([game.Creep.new()], Vector2(x, 0)).get_component(game.Creep).progress = x
	for shot in 3:
		game.fire(Vector2.ZERO)
	await physics_frames(2)
	check_eq(game.creeps.read(game.Creep, &"progress"), PackedFloat64Array([0, 250]))


func test_crowd_bullets_end_at_the_box_or_with_their_lifetime():
	var bullets: KitQuery = add(example("docs/crowds.md")).get_child(0).query([KitMotion2D])
	check_eq(bullets.count(), 360)
	await physics_frames(30)
	check(bullets.count() in range(340, 360), "%d are left" % bullets.count())
	await physics_frames(95)
	check_eq(bullets.count(), 0)


func test_steered_enemies_come_to_rest_behind_the_wall():
	var enemies: KitQuery = add(example("docs/steering.md")).get_child(0).query([KitSteering2D])
	await physics_frames(300)
	check_eq(enemies.count(), 50)
	for enemy in enemies:
		check(enemy.get_component(KitSteering2D).is_target_reached())
		check(enemy.transform.position.x > 100.0, str(enemy.transform.position))


func test_character_lands_and_runs():
	var world := new_world()
	var ground := KitBoxCollider2D.new()
	ground.size = Vector2(1000, 20)
	world.spawn([ground], Vector2(0, 60))
	var walker = compile(example("docs/characters.md")).new()
	var hero := world.spawn([KitCharacter2D.new(), KitBoxCollider2D.new(), walker])
	Input.action_press("ui_right")
	await physics_frames(30)
	Input.action_release("ui_right")
	check(hero.get_component(KitCharacter2D).is_on_floor())
	check_near(hero.transform.position.x, 150.0, 10.0)


func test_chain_of_ten_links_hangs_together():
	var world := new_world()
	var last: KitEntity = run(example("docs/joints.md"), "previous", world)
	await physics_frames(50)
	check_eq(world.entity_count(), 10)
	check(last.transform.position.y > 100.0, "it swung down")
	check(last.transform.position.distance_to(Vector2(-10, 0)) < 200.0, "it holds")


func test_bodies_rubber_belt_carries_its_crate():
	var world := KitWorld2D.new()
	add_child(world)
	var belt: KitEntity = run(example("docs/bodies.md"), "belt", world)
	await physics_frames(60)
	var body: KitRigidBody2D = only(world, KitRigidBody2D).get_component(KitRigidBody2D)
	check_near(body.linear_velocity, Vector2(80, 0), 1.0)
	check_eq(belt.transform.position, Vector2(0, 20))


func test_rollback_passes_its_own_assertion():
	var world: KitWorld2D = add(example("docs/rollback.md")).get_child(0)
	check(only(world, KitRigidBody2D).transform.position.y > 0.0, "it stepped")


func test_online_hero_walks_by_the_arrow_keys():
	var world: KitWorld2D = add(example("docs/online.md"))
	Input.action_press(&"ui_right")
	await physics_frames(31)
	Input.action_release(&"ui_right")
	check_near(world.find_by_name("1").transform.position, Vector2(100, 0), 0.01)


func test_scene_file_and_save_slot_bring_the_world_back():
	var world := new_world()
	world.spawn([KitRigidBody2D.new()], Vector2(1, 2))
	# The game would ship the file that the first line wrote.
	var source := example("docs/scene-files.md").replace("res://", "user://")
	check(run("var gold := 7\n" + source, "loaded.ok", world))
	check_eq(Saves.load("slot1").data.gold, 7)
	check_eq(only(world, KitRigidBody2D).transform.position, Vector2(1, 2))


func test_bullet_hurts_a_node_of_the_level():
	var level: Node2D = compile(example("docs/levels.md")).new()
	var enemy = (
		compile("extends Area2D\nvar health := 5\nfunc hurt(points): health -= points").new()
	)
	var shape := CollisionShape2D.new()
	shape.shape = CircleShape2D.new()
	enemy.add_child(shape)
	for node in [KitWorld2D.new(), KitNodeColliders2D.new(), enemy]:
		level.add_child(node, true)
	add_child(level)
	level.shoot(Vector2(-50, 0), Vector2(600, 0))
	await physics_frames(10)
	check_eq([enemy.health, level.world.entity_count()], [4, 1])


func test_mine_shoots_four_times_and_explodes():
	var world := new_world()
	var mine = compile(example("docs/timers.md")).new()
	mine = world.spawn([mine]).get_component(mine.get_script())
	await physics_frames(170)
	check_eq([mine.shots, world.entity_count()], [4, 1])
	await physics_frames(15)
	check_eq(world.entity_count(), 0)


func test_entity_node_walks_on_after_a_load():
	var world := new_world()
	var hero = compile(example("docs/entity-nodes.md")).new()
	hero.components = [KitCharacter2D.new(), KitCircleCollider2D.new()]
	world.add_child(hero)
	await physics_frames(15)
	check(world.from_data(world.to_data()).ok)
	await physics_frames(15)
	check_near(hero.position.x, 60.0, 2.1)

extends "fixtures/streaming_case.gd"
## What becomes of entities, with and without nodes.


func before_each():
	super()
	StreamedHunter.had_node.clear()
	StreamedHunter.reasons.clear()


func test_entities_of_a_cell_keep_their_values_and_find_each_other_again():
	ChunkText.new().hunter("Props/Wolf", HOME).entity("Props/Hare", HOME).save(file(0))
	await settle()
	var fox := spawn_entity("fox", HOME, [StreamedHunter.new()])
	fox.get_component(StreamedHunter).prey = entity("Wolf")
	fox.spawn_child([], Vector2(70, 0)).name = "tail"
	entity("Wolf").get_component(StreamedHunter).prey = entity("Hare")
	entity("Wolf").get_component(StreamedHunter).points = 9
	var uuid = fox.uuid
	streamer.budget_msec = 0
	await go(FAR)
	check_eq(world.query([]).with_disabled().count(), 0)
	check(KitEntity.DESPAWN_REASON_DEATH not in StreamedHunter.reasons)
	StreamedHunter.had_node.clear()
	await go(HOME)
	check_eq(StreamedHunter.had_node.count(false), 1, "the wolf always has its node")
	await save_and_load()

	var wolf: StreamedHunter = entity("Wolf").get_component(StreamedHunter)
	check_eq([wolf.points, wolf.prey, wolf.entity.node.name], [9, entity("Hare"), &"Wolf"])
	check_eq(entity("fox").get_component(StreamedHunter).prey, entity("Wolf"))
	check_eq([entity("fox").uuid, entity("tail").parent], [uuid, entity("fox")])
	check_eq([entities("debris"), world.query([]).count()], [[], 4])


func test_despawned_entities_stay_gone_with_or_without_their_nodes():
	var text: ChunkText = ChunkText.new().entity("Coin", HOME)
	text.entity("Props/Statue", HOME, "free_on_despawn = false").save(file(0))
	await settle()
	entity("Coin").despawn()
	entity("Statue").despawn()
	await leave_and_return()
	var chunk := streamer.get_chunk(Vector2i.ZERO)
	check_eq(
		[world.entity_count(), chunk.has_node("Coin"), chunk.has_node("Props/Statue")],
		[0, false, true]
	)


func test_jointed_bodies_are_never_parted_by_a_border():
	await settle()
	var cart := spawn_entity("cart", Vector2(190, 50), [KitRigidBody2D.new()])
	var axle := KitPinJoint2D.new()
	axle.other = cart
	var wheel := spawn_entity("wheel", Vector2(210, 50), [KitRigidBody2D.new(), axle])
	await idle(10)
	check(wheel.is_alive() and wheel.enabled)
	await leave_and_return()
	check_eq(entity("wheel").get_component(KitPinJoint2D).other, entity("cart"))


func test_mover_that_leaves_the_loaded_cells_waits_there():
	await settle()
	var motion := KitMotion2D.new()
	motion.velocity = Vector2(600, 0)
	var bird := spawn_entity("bird", Vector2(180, 50), [motion])
	await until(func(): return not bird.is_alive())
	await save_and_load()
	place(target, Vector2(250, 50))
	await until(func(): return entities("bird").size() == 1)
	check_near(entity("bird").transform.position.x, 215.0, 20.0)
	check_eq(entity("bird").get_component(KitMotion2D).velocity, Vector2(600, 0))


func test_target_bullets_and_what_the_filter_leaves_out_are_not_touched():
	var shot := KitMotion2D.new()
	shot.lifetime = 1000.0
	var hero := spawn_entity("hero", HOME, [KitSprite2D.new()])
	var tether := KitSpringJoint2D.new()
	tether.other = hero
	var kept := [
		hero,
		spawn_entity("bullet", HOME, [shot, KitSprite2D.new()]),
		spawn_entity("balloon", HOME, [tether, KitSprite2D.new()]),
		spawn_entity("director", HOME),
	]
	var rock := spawn_entity("rock", HOME, [KitSprite2D.new()])
	streamer.entity_filter = world.query([KitSprite2D])
	streamer.target_entity = hero
	await settle()
	hero.transform.position = FAR
	await settle()
	check(streamer.is_cell_loaded(Vector2i(50, 0)) and not rock.is_alive())
	check(kept.all(func(it): return it.is_alive() and it.enabled))
	streamer.target_entity = null


func test_entity_that_the_game_has_disabled_stays_so():
	ChunkText.new().entity("Props/Trap", HOME).save(file(0))
	await settle()
	entity("Trap").enabled = false
	spawn_entity("mine", HOME).enabled = false
	await leave_and_return()
	check_eq([entity("Trap").enabled, entity("mine").enabled], [false, false])


func test_snapshot_that_brings_a_sleeper_back_does_not_double_it():
	await settle()
	spawn_entity("rock", HOME)
	var snapshot := world.snapshot()
	await go(FAR)
	world.restore(snapshot)
	await settle()
	await go(HOME)
	check_eq(entities("rock").size(), 1)


func test_level_that_is_being_freed_can_still_save_its_entities():
	ChunkText.new().entity("Cart", HOME).save(file(0))
	var level := Node2D.new()
	add_child(level)
	streamer.reparent(level)
	await settle()
	entity("Cart").transform.position.x = 77
	var saved := []
	level.tree_exiting.connect(func(): saved.append(var_to_str(streamer.to_data())))
	level.queue_free()
	await idle(2)
	check("77" in saved[0], saved[0])
	check_eq(world.query([]).with_disabled().count(), 0)

extends Node2D
## A small game with an object of every Kit class, both in use and stale.

const Api := preload("api.gd")
const ChunkText := preload("res://streaming/fixtures/chunk_text.gd")
const Hooks := preload("hooks.gd")
const LocalPeer := preload("res://rollback/support/local_peer.gd")
const LEVEL := preload("res://save/support/level.tscn")
const FOLDER := "user://misuse/"
const NEXT_SCENE := FOLDER + "next.tscn"
const CHUNK_SCENES := FOLDER + "chunk_{x}_{y}.res"

## Objects as a game would use them.
var live := []
## Objects whose entity, world or node is gone, and templates that belong to nothing.
var stale := []

var world := KitWorld2D.new()
var pool := KitPool.new()
var launcher := KitCoroutineLauncher.new()
var routines := Hooks.Routines.new()
## Taken now, since a call may free their node.
var callables := {tick = routines.tick, run = routines.run, child = routines.child}
var saves := KitSaves.new()
var level := LEVEL.instantiate()
var pooled_scene := _pack(Hooks.Pooled.new())
var stream := AudioStreamWAV.new()

var _signals: Dictionary
var _plain := KitSaveSubsystem.new()
var _scripted := KitSaveSubsystem.new()
var _remote := KitSaveSubsystem.new()
var _store: KitSaveStore
var _entity_node := KitEntity2D.new()
var _rollbacks := []
var _screen := KitCutScene.new()
var _sounds := KitSounds.new()
var _voice: KitVoice
var _load: KitLoadTask
var _addition: KitLoadTask
var _streamer := KitStreamer.new()
var _walker := Node2D.new()
var _streaming_deadline := Engine.get_process_frames() + 40


func _init(api: Api):
	_signals = api.signals


static func write_files():
	DirAccess.make_dir_recursive_absolute(FOLDER)
	ResourceSaver.save(_pack(Node.new()), NEXT_SCENE)
	var chunk: ChunkText = ChunkText.new().critter("Props/Guard", Vector2.ONE).entity(
		"Coin", Vector2.ONE
	)
	chunk.node("Deep", "KitGradual3D").save(FOLDER + "chunk.tscn")
	ResourceSaver.save(load(FOLDER + "chunk.tscn"), FOLDER + "chunk_0_0.res")
	# It fails as a chunk, without an error from Godot.
	ResourceSaver.save(Gradient.new(), FOLDER + "chunk_1_0.res")


static func _pack(root: Node) -> PackedScene:
	var scene := PackedScene.new()
	scene.pack(root)
	root.free()
	return scene


func build():
	_build_world()
	_build_sessions()
	_build_pools()
	_build_coroutines()
	_build_saves()
	_build_loading()
	_build_streaming()
	_build_sounds()


## What leads into every callback. An earlier callback may have freed or changed anything.
func acts() -> Array[Callable]:
	return [_use_world, _use_sessions, _use_pool, _use_coroutines, _use_saves, _use_the_rest]


## Whether a load that leads to callbacks is still running.
func is_loading() -> bool:
	var is_streaming := is_instance_valid(_streamer) and not _streamer.is_settled()
	# A call may have given the streamer a target that never comes to rest, or none.
	if is_streaming and Engine.get_process_frames() < _streaming_deadline:
		return true
	return not _load.is_finished() or not _addition.is_finished() or Saves.is_busy()


## Adds an object to the live ones, and passes on its signals.
func keep(object):
	if is_instance_valid(object) and object not in live:
		live.append(object)
		for place in _signals:
			if object.is_class(place.get_slice(".", 0)):
				var handler := Hooks.reach.bind(place, [])
				if _signals[place] > 0:
					handler = handler.unbind(_signals[place])
				if not object.is_connected(place.get_slice(".", 1), handler):
					object.connect(place.get_slice(".", 1), handler)
	return object


## Empties the properties through which a call can have made a resource hold itself.
func break_cycles():
	for subsystem in live.filter(Api.is_a.bind("KitSaveSubsystem")):
		subsystem.storage = null
		subsystem.serializer = null
		subsystem.encryption = null
	for prefab in live.filter(Api.is_a.bind("KitPrefab")):
		prefab.components = []


## A store whose writes fail would go on trying in every later stage.
func end_stores():
	for subsystem in live.filter(Api.is_a.bind("KitSaveSubsystem")):
		subsystem.directory = FOLDER + "saves"
		subsystem.extension = "save"
	for store in live.filter(Api.is_a.bind("KitSaveStore")):
		store.clear()
		if not store.flush().ok:
			_plain.delete(store.slot)


func _place(node: Node, parent: Node = self):
	parent.add_child(keep(node))
	node.child_entered_tree.connect(Hooks.reach.bind("child_entered_tree", []).unbind(1))


func _build_world():
	world.threads = 1
	world.debug_draw = true
	_place(world)
	_place(Hooks.System.new(), world)
	_build_tiles()
	_build_bodies()
	var prefab: KitPrefab = keep(KitPrefab.new())
	prefab.components = [KitRigidBody2D.new(), KitCircleCollider2D.new()]
	_entity_node.prefab = prefab
	_place(_entity_node, world)

	var anchor := _spawn([KitRigidBody2D.new(), KitBoxCollider2D.new(), Hooks.Behaviour.new()])
	keep(anchor.add_component(Hooks.Part.new()))
	keep(anchor.add_component(Hooks.Data.new()))
	stale.append(Hooks.Data.new())
	var texture: Texture2D = keep(PlaceholderTexture2D.new())
	for type in ClassDB.get_inheriters_from_class("KitComponent"):
		if type in ["KitBehaviour", "KitData", "KitCollider2D", "KitJoint2D", "KitNativeScript"]:
			continue
		var template: KitComponent = ClassDB.instantiate(type)
		stale.append(template)
		var components := [template]
		if template is KitJoint2D:
			template.other = anchor
		elif template is KitSprite2D:
			template.texture = texture
			template.sprite_frames = keep(SpriteFrames.new())
			template.sprite_frames.add_frame(&"default", texture)
			template.sprite_frames.set_animation_loop(&"default", false)
			template.speed_scale = 100.0
		elif template is KitLabel2D:
			template.text = "12"
		elif template is KitProgressBar2D:
			template.value_field = &"points"
			components.append(Hooks.Part.new())
		elif template is KitSteering2D:
			template.target = anchor
			components.append(KitMotion2D.new())
		elif template is KitPathFollow2D:
			template.curve = keep(Curve2D.new())
			template.curve.add_point(Vector2(300, 0))
			template.curve.add_point(Vector2(303, 0))
			template.loop = false
		if template is KitCharacter2D:
			components.append(KitCapsuleCollider2D.new())
		elif template is KitCollider2D or template is KitJoint2D:
			components.append(KitRigidBody2D.new())
		elif template is KitMotion2D:
			template.hit_radius = 10.0
			template.separation_radius = 10.0
			template.solid_mask = 1
			_spawn(components)
		_spawn(components)
	keep(world.query([KitTransform2D]))
	keep(world.query([KitRigidBody2D]))
	keep(world.query([Hooks.Part]))
	var data: KitQuery = keep(world.query([Hooks.Data]))
	keep(data.within(Vector2.ZERO, 99.0).where(Hooks.Data, &"points", 1.0))
	keep(world.query([]).where(Hooks.Part, &"points", 0.0, KitQuery.GREATER))
	keep(world.query([KitCollider2D]).watch_collisions(world.query([])))
	keep(world.raycast(Vector2(0, -99), Vector2(0, 99)))
	var walker := world.spawn([KitCharacter2D.new(), KitCircleCollider2D.new()], Vector2(-900, 0))
	var character: KitCharacter2D = walker.get_component(KitCharacter2D)
	world.spawn([KitBoxCollider2D.new()], Vector2(-900, 21))
	character.velocity.y = 600.0
	character.move_and_slide()
	keep(character.get_last_slide_collision())
	keep(world.raycast_batch([Vector2(0, -99)], [Vector2(0, 99)]))
	world.collision_started.connect(keep, CONNECT_ONE_SHOT)
	world.step(0.01)
	keep(world.snapshot())
	keep(world.capture_data())
	_build_stale_world()


func _spawn(components: Array) -> KitEntity:
	var entity: KitEntity = keep(world.spawn(components, Vector2(world.entity_count() * 3, -5)))
	keep(entity.transform)
	for component in entity.get_components(KitComponent):
		keep(component)
	return entity


func _build_tiles():
	var layer := TileMapLayer.new()
	layer.tile_set = TileSet.new()
	layer.tile_set.add_physics_layer()
	var atlas := TileSetAtlasSource.new()
	atlas.texture = ImageTexture.create_from_image(Image.create(16, 16, false, Image.FORMAT_L8))
	layer.tile_set.add_source(atlas, 0)
	atlas.create_tile(Vector2i.ZERO)
	var tile := atlas.get_tile_data(Vector2i.ZERO, 0)
	tile.add_collision_polygon(0)
	tile.set_collision_polygon_points(0, 0, [Vector2(8, -8), Vector2(8, 8), Vector2(-8, 8)])
	layer.set_cell(Vector2i.ZERO, 0, Vector2i.ZERO)
	_place(KitTileMapCollider2D.new(), layer)
	world.add_child(layer)


func _build_bodies():
	var holder := Node2D.new()
	for body in [StaticBody2D.new(), Area2D.new()]:
		var shape := CollisionShape2D.new()
		shape.shape = CircleShape2D.new()
		body.add_child(shape)
		holder.add_child(keep(body))
	_place(KitNodeColliders2D.new(), holder)
	world.add_child(holder)


func _build_stale_world():
	var gone := KitWorld2D.new()
	var parts := [KitRigidBody2D, KitCircleCollider2D, KitSprite2D, Hooks.Behaviour, Hooks.Data]
	for home in [world, gone]:
		var entity: KitEntity = home.spawn(parts.map(func(type): return type.new()), Vector2.ONE)
		stale += [entity, entity.transform] + entity.get_components(KitComponent)
		if home == world:
			entity.despawn()
	stale += [gone.query([KitSprite2D]), gone.snapshot(), KitSnapshot.from_bytes([1])]
	stale.append(KitRandom.of(gone))
	stale.append(gone.query([]).watch_collisions(gone.query([])))
	stale.append(gone.raycast(Vector2(0, -99), Vector2(0, 99)))
	stale.append(gone.raycast_batch([Vector2(0, -99)], [Vector2(0, 99)]))
	gone.free()


## A host, its guest, and a sync test.
func _build_sessions():
	var network := {}
	for id in [1, 2, 3]:
		var home := KitWorld2D.new()
		var rollback := KitRollback.new()
		add_child(home)
		_place(rollback, home)
		rollback.peer = LocalPeer.new(id, network)
		rollback.input_source = routines.read_input
		rollback.sync_test = id == 3
		rollback.max_prediction = 2
		rollback.start()
		home.spawn([Hooks.Player.new()])
		keep(KitRandom.of(home))
		_rollbacks.append(rollback)


func _build_pools():
	pool.scene = pooled_scene
	pool.container = self
	pool.initial_size = 0
	_place(pool)
	_place(KitPools.new())
	keep(pooled_scene)
	keep(pool.acquire())
	stale.append(pool.acquire())
	pool.release(stale[-1])
	keep(pool.prewarm(3))


func _build_coroutines():
	_place(launcher)
	_place(routines)
	keep(launcher.start(routines, routines.run))
	keep(launcher.every(routines, 0.0, routines.tick))
	stale.append(launcher.start(routines, routines.run))
	stale[-1].stop()


func _build_saves():
	for subsystem in [_plain, _scripted]:
		keep(subsystem).directory = FOLDER + "saves"
		subsystem.backups = 0
		subsystem.register_class(Hooks.Saved, "Saved")
		subsystem.add_migration(1, routines.migrate)
	_plain.register_type("Curve", routines.curve_to_data, routines.curve_from_data)
	_plain.on_missing(routines.on_missing)
	_plain.add_importer(routines.import)
	keep(KitMissing.new())
	keep(KitImport.new())
	_scripted.serializer = keep(Hooks.Serializer.new())
	_scripted.encryption = keep(Hooks.Cipher.new())
	keep(_remote).storage = keep(Hooks.Storage.new())
	_store = keep(_plain.open("store %d" % get_instance_id()))
	saves.default_subsystem = _plain
	_place(saves)
	_place(level)
	keep(level.get_node("KitPersist"))
	for type in [KitYamlSerializer, KitPasswordEncryption, KitNegationEncryption]:
		keep(type.new())
	keep(_plain.load_async("none"))
	keep(_plain.load("none"))
	keep(_plain.slot_info("none"))
	keep(Image.create(2, 2, false, Image.FORMAT_L8))
	stale.append(Image.new())


func _build_loading():
	_place(KitScenes.new())
	_load = keep(Scenes.load(NEXT_SCENE))
	stale.append(Scenes.load(NEXT_SCENE))
	stale[-1].cancel()
	_screen.scene_path = NEXT_SCENE
	_screen.auto_skip = false
	_place(_screen)
	var failing: KitCutScene = (
		load("res://addons/ferrokit/loading/loading_screen.tscn").instantiate()
	)
	failing.scene_path = FOLDER + "none.tscn"
	_place(failing)


func _build_streaming():
	_place(KitGradual.new())
	_place(KitGradual3D.new())
	var holder := Node2D.new()
	holder.child_entered_tree.connect(func(root): root.get_children().map(keep))
	add_child(holder)
	_addition = keep(Scenes.add(FOLDER + "chunk.tscn", holder))
	add_child(_walker)
	_streamer.scene_pattern = CHUNK_SCENES
	_streamer.target = _walker
	_streamer.budget_msec = 100.0
	_streamer.entity_filter = world.query([Hooks.Data])
	_streamer.settled.connect(func(): _walker.position.x = 9000.0)
	_place(_streamer)


func _build_sounds():
	_place(_sounds)
	keep(stream).data = PackedByteArray(range(200))
	stream.loop_mode = AudioStreamWAV.LOOP_FORWARD
	stream.loop_end = 199
	_voice = keep(_sounds.play(stream))
	keep(_sounds.play_at(stream, Vector2.ZERO))
	stale.append(_sounds.play(stream))
	stale[-1].stop()


func _use_world():
	var steps: Array[Callable] = [
		func():
			keep(world.spawn([Hooks.Behaviour.new(), Hooks.Part.new(), KitBoxCollider2D.new()])),
		func(): _hang_from_a_thread(),
		func(): _end_an_animation(),
		func(): world.add_child(keep(KitEntity2D.new())),
		func(): world.step(0.01),
		func(): world.restore(world.snapshot()),
		func(): world.query([Hooks.Part]).read(Hooks.Part, &"points"),
		func(): _add_to_parts(),
		func(): _despawn_node_entity(),
		func(): world.from_data(world.to_data()),
		func(): world.add_from_data(world.query([Hooks.Data]).to_data()),
		func(): world.step(0.01),
	]
	for step in steps:
		if is_instance_valid(world):
			step.call()


func _hang_from_a_thread():
	var thread := KitFixedJoint2D.new()
	thread.break_force = 0.001
	var body := KitRigidBody2D.new()
	body.constant_force = Vector2.ONE
	world.spawn([body, thread])


func _end_an_animation():
	var sprite := KitSprite2D.new()
	sprite.hframes = 2
	sprite.fps = 1000.0
	sprite.looping = false
	world.spawn([sprite])


func _add_to_parts():
	world.query([Hooks.Part]).add_field(Hooks.Part, &"points", &"points", 0.5)


func _despawn_node_entity():
	if is_instance_valid(_entity_node) and _entity_node.entity:
		_entity_node.entity.despawn()


func _use_sessions():
	for tick in 22:
		for index in _rollbacks.size():
			var rollback = _rollbacks[index]
			if not is_instance_valid(rollback) or not rollback.is_running():
				continue
			if tick == [-1, 14, 3][index]:
				rollback.stop()
			elif index == 2 and tick == 1:
				rollback.get_parent().spawn([])
			else:
				rollback.step()


func _use_pool():
	var nodes := []
	for i in 3:
		if is_instance_valid(pool):
			nodes.append(keep(pool.acquire_with({"uses": 1})))
	for node in nodes:
		Pools.release(node)
	if is_instance_valid(pool):
		pool.detach_idle = true
		pool.max_size = 1


func _use_coroutines():
	if is_instance_valid(launcher) and is_instance_valid(routines):
		keep(launcher.start(routines, routines.run))


func _use_saves():
	_plain.delete("own")
	_plain.save("own", [Hooks.Saved.new(), Curve.new()])
	var old := FileAccess.open(_plain.slot_path("old"), FileAccess.WRITE)
	if old:
		old.store_string('key=Resource("res://gone.tres")')
		old.close()
	_plain.load("old")
	_plain.version = 2
	_plain.load("own")
	_scripted.delete("scripted")
	_scripted.save("scripted", 1)
	keep(_scripted.load_async("scripted"))
	_remote.save("remote", 1)
	_remote.delete("remote")
	_store.set_value("count", [1])
	# No save can hold this, so the write fails.
	var list = _store.get_value("count")
	if list is Array:
		list.append(Callable())
		_store.write_failed.connect(list.clear.unbind(1), CONNECT_ONE_SHOT)


func _use_the_rest():
	Saves.restore(level, Saves.capture(level))
	_voice.stop()
	for i in 4:
		if is_instance_valid(_sounds):
			_sounds.play_at(stream, Vector3.ZERO)
	if is_instance_valid(_screen):
		_screen.skippable.connect(_screen.skip)

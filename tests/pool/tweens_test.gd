extends "pool_case.gd"
## A release ends the tweens of all the instance's nodes, and no others.


func test_tweens_of_released_nodes_end_and_others_run_on():
	var pool := pool_of(
		probe([make(Sprite2D.new(), {"name": "Sprite", "unique_name_in_owner": true})])
	)
	var nodes := range(30).map(func(_i): return pool.acquire())
	nodes[0].name = "Renamed"
	nodes[1].first_child.name = "Renamed"
	var tweens := []
	for node in nodes:
		tweens.append_array([_slide(node), _slide(node.first_child)])
	await frames(2)
	for node in nodes.slice(0, 29):
		pool.release(node)
	await frames(2)
	for i in 29:
		check_eq(pool.acquire().get_node("%Sprite").name, &"Sprite")
	await frames(2)
	check_eq(tweens.filter(func(tween): return tween.is_valid()), tweens.slice(58))
	var has_moved := func(node): return node.position.x + node.first_child.position.x > 0
	check(nodes.filter(has_moved) == [nodes[29]])


func test_namesakes_keep_their_tweens_and_nobody_hears_of_the_search():
	var pool := pool_of(probe([make(Sprite2D.new(), {"name": "Sprite"})]))
	var node := pool.acquire()
	var names := [node.name, "Sprite", "Sprite~0", "Sprite~1", "%s~0" % node.name, "a (bound to b)"]
	var holder := place(Node.new(), {}, [])
	var others := []
	for each in names:
		holder.add_child(make(Node2D.new(), {"name": each}))
		others.append(_slide(holder.get_child(-1)))
	var own := [_slide(node), _slide(node.first_child)]
	var heard := []
	get_tree().node_renamed.connect(heard.append)
	node.first_child.renamed.connect(heard.append.bind(node))
	pool.release(node)
	await frames(1)
	check(others.all(func(tween): return tween.is_valid()))
	check(not own[0].is_valid() and not own[1].is_valid() and heard.is_empty())
	get_tree().node_renamed.disconnect(heard.append)


func test_tweens_of_unnamed_nodes_end_too():
	var root := probe()
	root.add_child(Sprite2D.new())
	Probe.on_ready = func(node): node.add_child(Sprite2D.new())
	var pool := pool_of(root)
	for child in 2:
		var nodes := [pool.acquire(), pool.acquire()]
		var tweens := nodes.map(func(node): return _slide(node.get_child(child)))
		pool.release(nodes[0])
		await frames(3)
		check_eq([tweens[0].is_valid(), tweens[1].is_valid()], [false, true])
		tweens[1].kill()


func test_recycled_nodes_have_only_their_new_tweens():
	var pool := pool_of(probe(), {"max_size": 200, "overflow": KitPool.OVERFLOW_RECYCLE_OLDEST})
	var old := range(200).map(func(_i): return _slide(pool.acquire()))
	await frames(2)
	var recycled := range(200).map(func(_i): return _slide(pool.acquire()))
	await frames(2)
	check(old.all(func(tween): return not tween.is_valid()))
	check(recycled.all(func(tween): return tween.is_valid()))
	check(pool.idle_count() < 60, "%d more nodes were made" % pool.idle_count())


func test_ended_tweens_do_not_pile_up():
	var pool := pool_of(probe())
	for frame in 5:
		for i in 20:
			var node := pool.acquire()
			_slide(node)
			pool.release(node)
		await frames(2)
	check_eq(get_tree().get_processed_tweens().size(), 0)


func _slide(node: Node) -> Tween:
	var tween := node.create_tween()
	tween.tween_property(node, "position:x", 100.0, 1.0)
	return tween

extends "pool_case.gd"
## Any of the engine's nodes can be pooled.

const Inspection := preload("inspection.gd")


func test_every_node_class_is_reused_without_an_error():
	var tried := 0
	for type in ClassDB.get_inheriters_from_class("Node"):
		if ClassDB.class_get_api_type(type) == ClassDB.API_CORE and await _is_quiet(type):
			tried += 1
			for mode in [KitPool.RESET_DEFAULT, KitPool.RESET_NONE]:
				var pool := pool_of(ClassDB.instantiate(type), {"reset_mode": mode})
				var node := pool.acquire()
				reuse(pool, node)
				await frames(1)
				reuse(pool, node)
				check_eq(error_log.take(), [] as Array[String], type)
				node.free()
				pool.free()
	check(tried > 150, "only %d classes were tried" % tried)


func test_every_node_class_gets_back_every_property():
	var changed := 0
	for type in ClassDB.get_inheriters_from_class("Node"):
		if ClassDB.class_get_api_type(type) == ClassDB.API_CORE and await _is_quiet(type):
			var pool := pool_of(make(Node.new(), {}, [ClassDB.instantiate(type)]))
			var root := pool.acquire()
			var node := root.get_child(0)
			var first := Inspection.describe(node)
			for info in Inspection.changeable(node):
				node.set(info.name, Inspection.other_value(node, info))
				changed += 1
			# Some of those values are out of range.
			error_log.take()
			pool.release(root)
			var again := Inspection.describe(pool.acquire().get_child(0))
			check_eq(Inspection.differences(again, first), [], type)
			# Debian's release template cannot end a container's connections, and later finds them.
			var is_ours := func(error): return "already connected to given callable ''" not in error
			check_eq(error_log.take().filter(is_ours).size(), 0, "errors of " + type)
			for child in get_children():
				child.free()
	check(changed > 5000, "only %d properties were changed" % changed)


## Whether a plain instance can stand in the tree without a complaint.
func _is_quiet(type: String) -> bool:
	# A packed GraphEdit leaks a child of its own on each instantiation, pooled or not.
	if type == "GraphEdit" or not ClassDB.can_instantiate(type):
		return false
	var node := place(pack(ClassDB.instantiate(type)).instantiate(), {}, [])
	await frames(1)
	node.free()
	return error_log.take().is_empty()

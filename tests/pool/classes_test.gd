extends "pool_case.gd"
## Any of the engine's nodes can be pooled.


func test_every_node_class_is_reused_without_an_error():
	var tried := 0
	for type in ClassDB.get_inheriters_from_class("Node"):
		if ClassDB.class_get_api_type(type) == ClassDB.API_CORE and await _is_quiet(type):
			tried += 1
			for mode in [KitPool.RESET_DEFAULT, KitPool.RESET_FULL]:
				var pool := pool_of(ClassDB.instantiate(type), {"reset_mode": mode})
				var node := pool.acquire()
				reuse(pool, node)
				await frames(1)
				reuse(pool, node)
				check_eq(error_log.take(), [] as Array[String], type)
				node.free()
				pool.free()
	check(tried > 150, "only %d classes were tried" % tried)


## Whether a plain instance can stand in the tree without a complaint.
func _is_quiet(type: String) -> bool:
	# A packed GraphEdit leaks a child of its own on each instantiation, pooled or not.
	if type == "GraphEdit" or not ClassDB.can_instantiate(type):
		return false
	var node := place(pack(ClassDB.instantiate(type)).instantiate(), {}, [])
	await frames(1)
	node.free()
	return error_log.take().is_empty()

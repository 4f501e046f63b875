extends TestCase
## What the pool tests share: scenes built in code, and pools that end with each test.

const Probe := preload("probe.gd")


func after_each():
	Pools.unregister_all()
	Probe.forget()


## Gives the node, with these properties and children.
func make(node: Node, properties := {}, children := []) -> Node:
	for key in properties:
		node.set(key, properties[key])
	for child in children:
		node.add_child(child, true)
	return node


## Packs the node and everything under it, and frees it.
func pack(root: Node) -> PackedScene:
	if root.name.is_empty():
		root.name = "Root"
	var unvisited := root.get_children()
	while unvisited:
		var node: Node = unvisited.pop_back()
		node.owner = root
		unvisited.append_array(node.get_children())
	var scene := PackedScene.new()
	scene.pack(root)
	root.free()
	return scene


## A pool that starts empty, so that the node released last is the one acquired next.
func pool_of(root: Node, settings := {}) -> KitPool:
	var pool := KitPool.new()
	make(pool, {"scene": pack(root), "container": self, "initial_size": 0})
	add_child(make(pool, settings))
	return pool


## Releases the node and acquires it again at once. A pool that may make no other node allows that.
func reuse(pool: KitPool, node: Node):
	var limit := pool.max_size
	pool.max_size = pool.active_count() + pool.idle_count()
	pool.release(node)
	check_eq(pool.acquire(), node, "the reused node")
	pool.max_size = limit


func probe(children := []) -> Node:
	return make(Node2D.new(), {"script": Probe}, children)


func circle(radius := 10.0) -> CollisionShape2D:
	var shape := CircleShape2D.new()
	shape.radius = radius
	return make(CollisionShape2D.new(), {"name": "Shape", "shape": shape})


func sphere(radius := 1.0) -> CollisionShape3D:
	var shape := SphereShape3D.new()
	shape.radius = radius
	return make(CollisionShape3D.new(), {"name": "Shape", "shape": shape})


func place(node: Node, properties: Dictionary, children: Array) -> Node:
	add_child(make(node, properties, children))
	return node


## An AnimationPlayer whose animation "go" takes a property from one value to another in a second.
func animator(path: String, from, to, autoplay := true) -> AnimationPlayer:
	var animation := Animation.new()
	var track := animation.add_track(Animation.TYPE_VALUE)
	animation.track_set_path(track, path)
	animation.track_insert_key(track, 0.0, from)
	animation.track_insert_key(track, 1.0, to)
	var library := AnimationLibrary.new()
	library.add_animation("go", animation)
	var player := AnimationPlayer.new()
	player.add_animation_library("", library)
	return make(player, {"name": "Player", "autoplay": "go" if autoplay else ""})

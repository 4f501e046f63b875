extends "res://loading/fixtures/loading_case.gd"
## Scenes.add and remove, graduals and fades.

const Part := preload("fixtures/part.gd")


func after_each():
	Scenes.fade_duration = 0.0
	Scenes.fade_color = Color.BLACK
	Part.order.clear()
	await super()


## A root with a gradual named Props, which takes one step a frame, and then a node named Last.
func level(count: int, lines := "") -> String:
	var text := "[gd_scene format=3]\n"
	text += '[ext_resource type="Script" path="res://loading/fixtures/part.gd" id="part"]\n'
	text += '[node name="Root" type="Node2D"]\nscript = ExtResource("part")\n'
	text += '[node name="Props" type="KitGradual" parent="."]\nbudget_msec = 0.0\n'
	for i in count:
		text += '[node name="P%d" type="Node2D" parent="Props"]\n' % i
		text += 'script = ExtResource("part")\n%s\n' % lines
	text += '[node name="Last" type="Node2D" parent="."]\nscript = ExtResource("part")\n'
	return Files.write("tscn", text)


func test_scene_enters_whole_and_the_graduals_children_follow_in_order():
	var task := Scenes.add(level(3), self)
	var progress := record(task.progress_changed)
	await until(func(): return get_child_count() == 1)
	var props: KitGradual = get_child(0).get_node("Props")
	var finishes := record(props.finished)
	check_eq(
		[Part.order, props.is_finished(), task.is_finished()], [[&"Last", &"Root"], false, false]
	)
	task.cancel()
	var root: Node = await task.wait()
	check_eq(Part.order, [&"Last", &"Root", &"P0", &"P1", &"P2"])
	check_eq([root, root.scene_file_path], [get_child(0), task.path])
	check_eq(
		[finishes.size(), props.is_finished(), props.get_child(2).owner_when_ready], [1, true, root]
	)
	check_rising(progress)


func test_gradual_is_a_plain_node_in_a_scene_that_is_instantiated():
	var root: Node = load(level(3)).instantiate()
	add_child(root)
	check_eq([Part.order.size(), root.get_node("Props").is_finished()], [5, true])


func test_scene_goes_under_the_current_one_without_a_parent():
	check_eq(Scenes.add(level(1), null), null)
	check_error("no current scene")
	await Scenes.change_to(Files.level()).wait()
	get_tree().paused = true
	var root: Node = await Scenes.add(level(1), null).wait()
	get_tree().paused = false
	check_eq(root.get_parent(), current())


func test_failure_and_cancellation_add_nothing():
	var missing := Scenes.add("res://no_such.tscn", self)
	var cancelled := Scenes.add(level(1), self)
	var parent := Node.new()
	var orphaned := Scenes.add(level(1), parent)
	cancelled.cancel()
	parent.free()
	Scenes.add("res://no_such.tscn", self)
	await idle()
	check_error("failed unnoticed")
	var statuses := [missing.status, cancelled.status, orphaned.status]
	check_eq(statuses, [KitLoadTask.FAILED, KitLoadTask.CANCELLED, KitLoadTask.CANCELLED])
	check_eq(get_child_count(), 0)


func test_scene_that_is_freed_or_removed_halfway_leaves_no_node():
	var orphans := Node.get_orphan_node_ids()
	for lines in ["", "unique_name_in_owner = true"]:
		for end in [Scenes.remove, func(node): node.free()]:
			Part.order.clear()
			var task := Scenes.add(level(50, lines), self)
			await until(func(): return &"P3" in Part.order)
			end.call(get_child(0))
			check_eq([await task.wait(), task.status], [null, KitLoadTask.CANCELLED])
			await until(func(): return get_child_count() == 0)
	await frames(1)
	check_eq(Node.get_orphan_node_ids(), orphans)


func test_removal_frees_the_graduals_children_one_by_one():
	var root: Node = await Scenes.add(level(10), self).wait()
	var props := root.get_node("Props")
	var task := Scenes.remove(root)
	check_eq(Scenes.remove(root), task)
	await frames(4)
	check(props.get_child_count() in range(6, 10) and props.has_node("P0"))
	props.get_node("P2").free()
	var survivor := props.get_node("P1")
	survivor.reparent(self)
	await task.wait()
	check_eq([task.status, get_children()], [KitLoadTask.LOADED, [survivor] as Array[Node]])
	task = Scenes.remove(survivor)
	survivor.free()
	await task.wait()
	Scenes.remove(null)
	Scenes.remove(get_tree().root)
	check_errors(["null", "root"])


func test_added_scene_fades_in_to_its_own_alpha_and_out_again():
	Scenes.fade_duration = 0.5
	Engine.time_scale = 0.1
	var text := '[node name="Hud" type="CanvasLayer"]\n[node name="Box" type="Control" parent="."]\n'
	text = "[gd_scene format=3]\n%smodulate = Color(1, 0, 0, 0.5)" % text
	var root: Node = await Scenes.add(Files.write("tscn", text), self).wait()
	var box: Control = root.get_child(0)
	check_eq(box.modulate.a, 0.0)
	await frames(16)
	check_near(box.modulate.a, 0.25, 0.02)
	await frames(20)
	check_eq(box.modulate, Color(1, 0, 0, 0.5))
	var task := Scenes.remove(root)
	await frames(15)
	check_near(box.modulate.a, 0.25, 0.02)
	await task.wait()
	Engine.time_scale = 1.0
	check(not is_instance_valid(root))


func test_change_happens_behind_a_closed_curtain_which_opens_again():
	Scenes.fade_duration = 0.25
	Scenes.fade_color = Color.RED
	var root := get_tree().root
	await Scenes.change_to(Files.level()).wait()
	var cloth: ColorRect = root.get_node("FerrokitFade").get_child(0)
	check_eq([cloth.color, cloth.size], [Color.RED, root.get_visible_rect().size])
	await frames(8)
	check_near(cloth.color.a, 0.5, 0.1)
	var task := Scenes.change_to(blocked_level())
	await idle(20)
	check_eq(cloth.color.a, 1.0)
	task.cancel()
	await frames(20)
	check_eq([root.has_node("FerrokitFade"), changes.size()], [false, 1])
	Scenes.fade_duration = -1
	check_error("not a duration")

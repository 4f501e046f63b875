extends "coroutine_case.gd"

const TAGS: Array[StringName] = [&"", &"a", &"b", &"c"]


func test_random_tags_and_stops_agree_with_a_model():
	var random := RandomNumberGenerator.new()
	random.seed = 3
	var pick := func(from: Array): return from[random.randi() % from.size()]
	var launchers := [Coroutines, KitCoroutineLauncher.new()]
	add_child(launchers[1])
	var owners := [actor, new_actor()]
	var rows := []
	for step in 1500:
		var launcher: KitCoroutineLauncher = pick.call(launchers)
		var tag: StringName = pick.call(TAGS)
		var holder: Node = pick.call(owners)
		var is_stopped := func(_row): return false
		match random.randi() % 12 if rows else 11:
			0 when tag:
				launcher.stop_tagged(tag)
				is_stopped = func(row): return row.launcher == launcher and row.tag == tag
			1 when step % 4 == 0:
				launcher.stop_all(holder)
				is_stopped = func(row): return row.launcher == launcher and row.holder == holder
			2:
				var chosen: Dictionary = pick.call(rows)
				chosen.co.stop()
				chosen.co.tag = tag
				is_stopped = func(row): return row.co == chosen.co
			3, 4, 5:
				var chosen: Dictionary = pick.call(rows)
				chosen.co.tag = tag
				chosen.tag = tag
			_:
				var co := launcher.every(holder, 100.0, get_name)
				co.tag = tag
				rows.append({"co": co, "launcher": launcher, "holder": holder, "tag": tag})
		rows = rows.filter(func(row): return not is_stopped.call(row))
		check(rows.all(func(row): return row.co.is_running()))
		check_eq(launchers[0].count() + launchers[1].count(), rows.size())

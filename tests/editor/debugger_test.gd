@tool
extends "editor_case.gd"

var tab: Control


func rows_of(table: Tree) -> Array:
	var rows := []
	var item := table.get_root().get_next_in_tree()
	while item:
		rows.append(range(table.columns).map(item.get_text))
		item = item.get_next_in_tree()
	return rows


func show_page(page: int) -> Tree:
	tab._pages.current_tab = page
	await until(func(): return not rows_of(tab._tables[page]).is_empty())
	return tab._tables[page]


func count_reports(seconds: float) -> int:
	var count := 0
	var end := Time.get_ticks_msec() + seconds * 1000.0
	while Time.get_ticks_msec() < end:
		tab._status.text = ""
		await frames(1)
		count += int(not tab._status.text.is_empty())
	return count


func test_tab_shows_a_running_game_and_asks_nothing_while_hidden():
	tab = find_tools(EditorInterface.get_base_control(), "debugger/tab.gd")[0]
	EditorInterface.play_custom_scene("res://editor/fixtures/game.tscn")
	if not check(await until(tab.session.is_active), "the game connects"):
		return
	await check_monitors()
	check_eq(await count_reports(1.2), 0, "reports while hidden")

	var control: Control = tab
	while control and not tab.is_visible_in_tree():
		control.call(&"make_visible" if control is EditorDock else &"show")
		control = control.get_parent_control()
	await check_coroutines_and_pools()
	await check_entities()
	await check_hierarchy()
	await check_sessions()

	tab.get_parent().current_tab = 0
	await pause(1.0)
	check_eq(await count_reports(1.2), 0, "reports once hidden again")
	EditorInterface.stop_playing_scene()
	check(await until(func(): return "stopped" in tab._status.text))


func check_monitors():
	var graphs: Node = find_in(tab.get_parent(), "EditorPerformanceProfiler")[0]
	var monitors: Tree = find_in(graphs, "Tree")[0]
	var expected := [["Coroutines", "3"], ["Pooled Nodes Idle", "1"], ["Entities", "2002"]]
	var shown := func():
		return rows_of(monitors).map(func(it): return [it[0], it[1].replace(",", "")])
	var are_shown := func(): return expected.all(func(it): return it in shown.call())
	check(await until(are_shown), str(shown.call().slice(-8)))


func check_coroutines_and_pools():
	var expected := [
		["open_door", "Game", "1 child", "owner is halted", "idle", "doors"],
		["wait_for_door", "Game", "signal door_opened", "owner is halted", "idle", ""],
	]
	var rows := rows_of(await show_page(0))
	check_eq(rows.slice(0, 2), expected)
	check_eq([rows[2][0], rows[2][2], rows[2][3]], ["nap", "7 frames", "paused"])
	check_eq(rows_of(await show_page(1)), [["Game/Sparks", "", "2", "1", "3"]])


func check_entities():
	var table := await show_page(2)
	check_eq(tab._status.text, "Entities: 2002 (500 shown)")
	tab._filter.text = "ARMOUR"
	tab._filter.text_changed.emit("ARMOUR")
	await until(func(): return rows_of(table).size() == 2)
	var components := "KitRigidBody2D, KitBoxCollider2D ×2, armour.gd, stamina.gd"
	check_eq(rows_of(table)[1], ["Knight", "8.0, 2.0", components])
	table.get_root().get_child(0).get_child(0).select(0)
	await until(func(): return not rows_of(tab._details).is_empty())
	var details := rows_of(tab._details)
	var data := [["stamina.gd", ""], ["reserve", "2.5"], ["pace", "Run"], ["rests", "1"]]
	for row in [["position", "(8.0, 2.0)"], ["body_type", "Static"], ["thickness", "3"]] + data:
		check(row in details, "%s in %s" % [row, details])


func check_hierarchy():
	var table: Tree = tab._tables[2]
	tab._filter.text = "lance"
	tab._filter.text_changed.emit("lance")
	await until(func(): return rows_of(table).size() == 3)
	var knight := table.get_root().get_child(0).get_child(0)
	var lance := knight.get_child(0)
	check_eq([knight.get_text(0), lance.get_text(0)], ["Knight", "Lance (disabled)"])
	check(lance.get_custom_color(0) != knight.get_custom_color(0), "it is dimmed")
	lance.select(0)
	check(await until(func(): return ["local_position", "(1.0, 0.0)"] in rows_of(tab._details)))


func check_sessions():
	var desync := "tick 1: Knight stamina.gd.reserve is 9.0, not 2.5"
	check_eq(rows_of(await show_page(3)), [["Game/World/Rollback", "2", "0 ms", "2", "0", desync]])

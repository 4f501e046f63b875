extends "support/save_case.gd"


class SavesOnPause:
	extends Node
	var saves: KitSaveSubsystem
	var task: KitSaveTask

	func _notification(what):
		if what == NOTIFICATION_APPLICATION_PAUSED:
			task = saves.save_async("on pause", range(50000))


func test_file_holds_the_data_as_it_was_at_the_call():
	var data := {"list": [1], "bytes": PackedByteArray([1]), "item": Item.new("before")}
	var task := saves.save_async("a", data)
	data.list.append(2)
	data.bytes[0] = 9
	data.item.title = "after"
	check_ok(await task.wait())
	check_loads({"list": [1], "bytes": PackedByteArray([1]), "item": Item.new("before")})


func test_calls_on_one_slot_take_effect_in_order():
	saves.save_async("a", range(50000))
	saves.save_async("a", "last")
	check_loads("last")
	saves.save_async("a", range(50000))
	check_ok(saves.delete("a"))
	check(not saves.exists("a"))
	saves.save_async("a", range(50000))
	check_eq(saves.list_slots(), PackedStringArray(["a"]))


func test_tasks_of_one_slot_finish_in_order():
	var seen := []
	var last: KitSaveTask
	for i in 10:
		saves.save_async("a", i)
		saves.load_async("a").finished.connect(func(result): seen.append(result.data))
		last = saves.delete_async("a")
	check_ok(await last.wait())
	check_eq(seen, range(10))
	check_fails(await saves.load_async("a").wait(), ERR_FILE_NOT_FOUND)


func test_finished_fires_once_and_later_even_for_a_refusal_while_paused():
	get_tree().paused = true
	var results := []
	var task := saves.save_async("../x", 1)
	task.finished.connect(results.append)
	check(not task.is_finished() and task.result == null)
	await frames(3)
	check_eq(results.size(), 1)
	check_fails(results[0], ERR_INVALID_PARAMETER)
	check_eq(await task.wait(), results[0])


func test_subsystem_may_be_dropped_or_changed_meanwhile():
	saves.encryption = with_password("secret")
	saves.save_with_preview_async("a", Item.new("kept"), "summary", null)
	var task := saves.load_async("a")
	saves.encryption = null
	saves = null
	check_eq((await task.wait()).data.title, "kept")


func test_finished_handler_may_use_the_subsystem():
	var task := saves.save_async("a", 1)
	task.finished.connect(func(_result): saves.save("a", saves.load("a").data + 1))
	await task.wait()
	check_loads(2)


func test_is_busy_while_a_save_waits():
	saves.encryption = with_password("takes a while to derive")
	saves.save_async("a", range(200000))
	check(Saves.is_busy())
	saves.list_slots()
	check(not Saves.is_busy())


func test_thousand_saves_at_once_all_succeed_on_a_few_threads():
	saves.save_async("first", 0)
	var threads := _thread_count()
	var tasks := []
	for i in 1000:
		tasks.append(saves.save_async("chunk %d" % (i % 900), i))
	check(_thread_count() <= threads + 4, "%d more threads" % (_thread_count() - threads))
	check_eq(saves.list_slots().size(), 901)
	await frames(2)
	check(tasks.all(func(task): return task.result.ok))
	check_loads(999, "chunk 99")


func test_pause_of_a_phone_waits_for_pending_saves_and_for_those_that_it_starts():
	var node := SavesOnPause.new()
	node.saves = saves
	add_child(node)
	for i in 50:
		saves.save_async("pending %d" % i, range(2000))
	get_tree().notification(NOTIFICATION_APPLICATION_PAUSED)
	check(not Saves.is_busy())
	check_eq(DirAccess.get_files_at(saves.directory).size(), 51)
	check(not node.task.is_finished())
	check_ok(await node.task.wait())

	await frames(2)
	saves.encryption = with_password("takes a while to derive")
	saves.save_async("after the pause", range(200000))
	check(Saves.is_busy(), "saves run in the background again")
	saves.list_slots()


## 0 on systems other than Linux.
func _thread_count() -> int:
	var tasks := DirAccess.open("/proc/self/task")
	return tasks.get_directories().size() if tasks else 0

extends "world_case.gd"
## What saving and loading a big world cost the main thread, against a snapshot and a restore.

const COUNT := 5000


func crowd(has_scripts: bool) -> KitWorld2D:
	var world := new_world({auto_step = false})
	var parts := [KitRigidBody2D.new(), KitCircleCollider2D.new()]
	if has_scripts:
		parts.append(SavedStats.new())
	world.spawn_batch(parts, grid(COUNT, 100, 30.1))
	world.step(1.0 / 60.0)
	return world


## `capture_data` and the call of `save_async`, and then the longest frame until the save is done.
func autosave_ms(world: KitWorld2D, saves: KitSaveSubsystem) -> float:
	var start := Time.get_ticks_usec()
	var task := saves.save_async("auto", {"world": world.capture_data()})
	var blocked := (Time.get_ticks_usec() - start) / 1000.0
	saves.list_slots()
	var ending := await longest_frame_ms(task)
	check(task.result.ok, task.result.message)
	return blocked + ending


## It goes on for some frames, in which the task's remains are freed.
func longest_frame_ms(task: KitSaveTask) -> float:
	var longest := 0.0
	var frames_after := 0
	while frames_after < 20:
		var start := Time.get_ticks_usec()
		await get_tree().process_frame
		longest = maxf(longest, (Time.get_ticks_usec() - start) / 1000.0)
		frames_after += int(task.is_finished())
	return longest


func bench_autosave():
	var saves := KitSaveSubsystem.new()
	for has_scripts in [false, true]:
		var world := crowd(has_scripts)
		var ours := autosave_ms.bind(world, saves)
		var best := await best_of(5, ours, median_ms.bind(world.snapshot, 3))
		var what := "5,000 bodies" + (" with scripts" if has_scripts else "")
		report_cost("the main thread's share of autosaving %s" % what, best[0], best[1], 2)
		world.free()


func bench_from_data_async():
	for has_scripts in [false, true]:
		var world := crowd(has_scripts)
		var data := world.to_data()
		var ours := func(): return await longest_frame_ms(world.from_data_async(data))
		var restore := func(): return median_ms(world.restore.bind(world.snapshot()), 3)
		var best := await best_of(3, ours, restore)
		var what := "5,000 bodies" + (" with scripts" if has_scripts else "")
		report_cost("the longest frame of from_data_async of %s" % what, best[0], best[1], 2)
		report_figure("from_data of them", median_ms(world.from_data.bind(data), 3))
		world.free()


## The picture is scaled down in the background.
func bench_thumbnail():
	var saves := KitSaveSubsystem.new()
	var shot := Image.create(3840, 2160, false, Image.FORMAT_RGBA8)
	var ours := func():
		var blocked := median_ms(saves.save_with_preview_async.bind("shot", {}, {}, shot), 3)
		saves.list_slots()
		return blocked
	var at_once := median_ms.bind(saves.save_with_preview.bind("shot", {}, {}, shot), 3)
	var best := await best_of(3, ours, at_once)
	report_faster("starting a save with a 4K screenshot, against all of it", best[0], best[1], 3)

class_name Benchmark
extends HarnessCase
## Base of the files named *_bench.gd, whose bench_* methods measure Ferrokit and a baseline in one
## run and report the ratio. A missed target is printed; only an error or a failed check fails.

## What a workload of [method report_tenfold] is not charged for.
var resident_at_start := 0.0


## The memory of the whole process, Rust's included: "VmRSS" is its resident size and "VmHWM" the
## peak of that. It is 0 on systems other than Linux.
static func process_mib(field := "VmRSS") -> float:
	var status := FileAccess.open("/proc/self/status", FileAccess.READ)
	while status and not status.eof_reached():
		var line := status.get_line()
		if line.begins_with(field):
			return line.to_int() / 1024.0
	return 0.0


## Reports work that should be at least [param target] times faster than the baseline.
func report_faster(work: String, ours: float, baseline: float, target: float, unit := "ms"):
	var ratio := baseline / ours
	var text := "%.2fx faster (target: at least %sx)" % [ratio, target]
	_report(work, ours, baseline, unit, text, ratio >= target)


## Reports work that should cost at most [param target] times the baseline.
func report_cost(work: String, ours: float, baseline: float, target: float, unit := "ms"):
	var ratio := ours / baseline
	var text := "%.3fx the cost (target: at most %sx)" % [ratio, target]
	_report(work, ours, baseline, unit, text, ratio <= target)


## Reports a figure that should lie less than [param target] above the baseline.
func report_growth(work: String, ours: float, baseline: float, target: float, unit: String):
	var text := "%.1f %s more (target: under %s)" % [ours - baseline, unit, target]
	_report(work, ours, baseline, unit, text, ours - baseline < target)


## Reports a figure that has no target.
func report_figure(work: String, value: float, unit := "ms"):
	checks += 1
	print("@@report %s\n@@report     %.3f %s" % [work, value, unit])


## Reports how time and peak memory grow with ten times the work. [param workload] is a method that
## takes the scale, 1 or 10, and then [param words], and gives milliseconds. Each scale runs
## twice, and its faster run counts.
func report_tenfold(work: String, workload: Callable, words := []):
	var runs := [1, 10, 1, 10].map(func(scale): return _measure(workload, scale, words))
	var small: Dictionary = runs[0] if runs[0].ms < runs[2].ms else runs[2]
	var large: Dictionary = runs[1] if runs[1].ms < runs[3].ms else runs[3]
	report_cost("ten times %s: time" % work, large.ms, small.ms, 12.0)
	if small.mib > 0:
		report_cost("ten times %s: memory" % work, large.mib, small.mib, 12.0, "MiB")


## Reports how the instructions of some work grow from the scale [param small] to [param large].
## Unlike its time, that owes nothing to the processor's caches or to other programs.
## [param workload] takes the scale, and then "prepare" or "work". Valgrind counts both, and the
## difference is the work's.
func report_instructions(work: String, workload: Callable, small: int, large: int, target: float):
	if OS.execute("which", ["valgrind"]) != 0:
		checks += 1
		print("@@report %s\n@@report     skipped, since valgrind is not installed" % work)
		return
	var millions := func(scale: int):
		return (_count(workload, scale, "work") - _count(workload, scale, "prepare")) / 1e6
	var unit := "million instructions"
	report_cost(work, millions.call(large), millions.call(small), target, unit)


## Leaves what a workload has built so far out of its memory.
func start_counting_memory():
	resident_at_start = process_mib()


## Lets two functions that give a time take turns, and gives the best time of each. Whatever else
## the machine does then meets both alike, and can only have added to the times that are left out.
func best_of(turns: int, ours: Callable, baseline: Callable) -> Array[float]:
	var best: Array[float] = [INF, INF]
	for turn in turns:
		best[0] = minf(best[0], await ours.call())
		best[1] = minf(best[1], await baseline.call())
	return best


## The median time in milliseconds of several calls.
func median_ms(work: Callable, repeats := 5) -> float:
	var times := []
	for i in repeats:
		var start := Time.get_ticks_usec()
		work.call()
		times.append((Time.get_ticks_usec() - start) / 1000.0)
	times.sort()
	return times[repeats >> 1]


## The mean time in milliseconds of whole frames. They run as fast as they compute.
func frame_ms(count: int) -> float:
	await frames(1)
	var start := Time.get_ticks_usec()
	await frames(count)
	return (Time.get_ticks_usec() - start) / 1000.0 / count


func _measure(workload: Callable, scale: int, words: Array) -> Dictionary:
	var what := [get_script().resource_path, workload.get_method(), str(scale)] + words
	var run := run_godot(["--script", "res://harness/measure.gd", "--"] + what)
	var line: String = run.output.get_slice("measured ", 1).get_slice("\n", 0)
	if not check(line.begins_with("{") and not "ERROR" in run.output, run.output):
		return {"ms": NAN, "mib": NAN}
	var measured: Dictionary = JSON.parse_string(line)
	failures.append_array(measured.failures)
	return measured


func _count(workload: Callable, scale: int, stage: String) -> int:
	var counts := ProjectSettings.globalize_path("user://counts")
	var what := [get_script().resource_path, workload.get_method(), str(scale), stage]
	var line := PackedStringArray(["--tool=cachegrind", "--cache-sim=no"])
	line.append_array(["--cachegrind-out-file=" + counts, OS.get_executable_path()])
	line.append_array(godot_arguments(["--script", "res://harness/measure.gd", "--"] + what))
	var output := []
	check(OS.execute("valgrind", line, output, true) == 0 and "measured " in output[0], str(output))
	return FileAccess.get_file_as_string(counts).get_slice("summary:", 1).to_int()


func _report(work: String, ours: float, baseline: float, unit: String, ratio: String, met: bool):
	checks += 1
	var figures := "%.3f %s, baseline %.3f %s" % [ours, unit, baseline, unit]
	print("@@report %s" % work)
	print("@@report     %s: %s %s" % [figures, ratio, "met" if met else "MISSED"])

class_name Benchmark
extends HarnessCase
## Base of the files named *_bench.gd, whose bench_* methods measure Ferrokit and a baseline in one
## run and report the ratio. A missed target is printed; only an error or a failed check fails.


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


## Reports a figure that has no target.
func report_figure(work: String, value: float, unit := "ms"):
	checks += 1
	print("@@report %s\n@@report     %.3f %s" % [work, value, unit])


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


func _report(work: String, ours: float, baseline: float, unit: String, ratio: String, met: bool):
	checks += 1
	var figures := "%.3f %s, baseline %.3f %s" % [ours, unit, baseline, unit]
	print("@@report %s" % work)
	print("@@report     %s: %s %s" % [figures, ratio, "met" if met else "MISSED"])

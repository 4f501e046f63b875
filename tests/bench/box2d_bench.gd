extends Benchmark
## The world's step against Box2D's, both without Godot, through the program in rust/bench. They get
## the same step, substeps and threads. They take turns, and the best mean of 180 steps counts.

const TURNS := 3


func play(engine: String, scene: String, threads: int) -> Dictionary:
	var program := OS.get_environment("FERROKIT_ARTIFACTS").path_join("ferrokit-bench")
	var output := []
	check(OS.execute(program, [engine, scene, threads], output, true) == 0, str(output))
	return JSON.parse_string(output[0])


## Gives the best run of each engine on one thread.
func compare(scene: String, work: String) -> Dictionary:
	var best := {}
	for threads in [2, 1]:
		best = {ferrokit = {ms = INF}, box2d = {ms = INF}}
		for turn in TURNS:
			for engine in best:
				var run := play(engine, scene, threads)
				best[engine] = run if run.ms < best[engine].ms else best[engine]
		var label := "%s, %d threads (%s; Box2D %s)"
		label = label % [work, threads, best.ferrokit.quality, best.box2d.quality]
		report_cost(label, best.ferrokit.ms, best.box2d.ms, 1.4)
	return best


func bench_circles():
	var best := compare("circles", "5,000 circles piling up")
	if best.ferrokit.kib:
		report_cost("the memory of a circle in a pile, against 6 KB", best.ferrokit.kib, 6, 1, "KB")
		report_figure("the same in Box2D", best.box2d.kib, "KB")


func bench_pyramid():
	compare("pyramid", "a pyramid of 5,050 boxes")


func bench_tumbler():
	compare("tumbler", "2,000 boxes in a turning drum")


func bench_joints():
	compare("joints", "a net of 2,500 bodies and 4,950 pins")


## Both engines must have let the same bodies sleep: all but the characters.
func bench_level():
	var best := compare("level", "200 characters among 5,000 sleeping crates")
	check(best.ferrokit.awake == best.box2d.awake, str(best))

extends SceneTree
## Prints the time and memory of one workload: measure.gd -- FILE METHOD SCALE [ARGUMENT...]
##
## It has a process to itself, because the peak resident size of a process never falls.


func _initialize():
	_run.call_deferred(OS.get_cmdline_user_args())


func _run(arguments: Array):
	var case: Benchmark = load(arguments[0]).new()
	root.add_child(case)
	await process_frame
	case.start_counting_memory()
	var ms: float = await case.callv(arguments[1], [int(arguments[2])] + arguments.slice(3))
	var mib := Benchmark.process_mib("VmHWM") - case.resident_at_start
	print("measured ", JSON.stringify({"ms": ms, "mib": mib, "failures": case.failures}))
	quit()

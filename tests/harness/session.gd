extends RefCounted
## Runs the file and the methods that the command line names, and then quits.
##
## `cargo xtask` reads the lines that start with "@@", and fails the file on any error that the
## engine prints outside of them, such as a leak report at exit.

const CSharpCase := preload("csharp_case.gd")
const ErrorLog := preload("error_log.gd")

var _error_log := ErrorLog.new()
var _tree: SceneTree


func _init(tree: SceneTree):
	_tree = tree
	OS.add_logger(_error_log)
	_run.call_deferred(OS.get_cmdline_user_args())


func _run(arguments: PackedStringArray):
	var script: Script = load(arguments[0])
	if script and script.can_instantiate():
		for method in arguments.slice(1):
			await _run_case(script, method)
	OS.remove_logger(_error_log)
	_tree.quit()


func _run_case(script: Script, method: String):
	await _tree.process_frame
	print("@@start ", method)
	var case = script.new() if script is GDScript else CSharpCase.new(script)
	case.error_log = _error_log
	_tree.root.add_child(case)
	await case.before_each()
	if case is CSharpCase:
		await case.run(method)
	else:
		await case.call(method)
	await case.after_each()

	var failures: Array[String] = case.failures
	if case.checks == 0:
		failures.append("it checks nothing")
	case.queue_free()
	_tree.paused = false
	Engine.time_scale = 1.0
	await _tree.process_frame
	await _tree.process_frame
	for error in _error_log.take():
		failures.append("unexpected error: " + error)
	for failure in failures:
		print("@@failure ", failure.replace("\n", "\n@@failure "))
	print("@@end ", method)

class_name HarnessCase
extends Node
## What tests and benchmarks share. The runner makes a new instance, in the tree, for each method.

const ErrorLog := preload("error_log.gd")

var error_log: ErrorLog
var failures: Array[String] = []
var checks := 0


## The repository's folder, for files that an export keeps in its pack or lacks.
static func checkout() -> String:
	return OS.get_environment("FERROKIT_CHECKOUT")


func before_each():
	pass


func after_each():
	pass


func frames(count := 1):
	for i in count:
		await get_tree().process_frame


func physics_frames(count := 1):
	for i in count:
		await get_tree().physics_frame


## Passes when the condition holds. Gives the condition, so that a test can return early.
func check(condition: bool, what := "the condition is false") -> bool:
	checks += 1
	if not condition:
		failures.append("%s (%s)" % [what, _caller()])
	return condition


## Runs another headless Godot on this project until it exits. Gives "code" and "output".
func run_godot(arguments: Array) -> Dictionary:
	var output := []
	var code := OS.execute(OS.get_executable_path(), godot_arguments(arguments), output, true)
	var text := ErrorLog.new().fault_of_the_template.sub("".join(output), "", true)
	return {"code": code, "output": text}


## The command line for another Godot. [param arguments] may name a scene, or a script after
## "--script", also in an export. Those after "--" are the game's own.
func godot_arguments(arguments: Array, headless := true) -> PackedStringArray:
	var line := PackedStringArray(["--fixed-fps", "60"] + (["--headless"] if headless else []))
	if OS.has_feature("editor"):
		return (
			line
			+ PackedStringArray(["--path", ProjectSettings.globalize_path("res://")] + arguments)
		)
	for argument in arguments:
		if argument.begins_with("res://") and "--" not in line:
			line.append("--start=" + argument)
		elif argument != "--script":
			line.append(argument)
	return line


func _caller() -> String:
	for trace in Engine.capture_script_backtraces():
		for i in trace.get_frame_count():
			if not trace.get_frame_file(i).begins_with("res://harness/"):
				return "%s:%d" % [trace.get_frame_file(i), trace.get_frame_line(i)]
	return "unknown line"

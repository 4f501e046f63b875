extends Benchmark
## Runs one method of a C# test or benchmark for the runner. HarnessCase.cs is the other side.
##
## It is a Benchmark so that both languages report through the same code.

var _case: Node


func _init(csharp: Script):
	_case = csharp.new()


func run(method: String):
	add_child(_case)
	_case.Run(method)
	await _case.Ended

extends Logger
## Collects every error and warning that the engine prints, from any thread.

## Debian's release template prints this for each child of any container, with or without Ferrokit.
var fault_of_the_template := RegEx.create_from_string(
	(
		r"(ERROR: )?Attempt to disconnect a nonexistent connection .* "
		+ r"Signal: '(size_flags|visibility)_changed', callable: ''\."
	)
)

var _messages: Array[String] = []
var _mutex := Mutex.new()


func _log_error(
	_function: String,
	file: String,
	line: int,
	code: String,
	rationale: String,
	_editor_notify: bool,
	_error_type: int,
	_script_backtraces: Array[ScriptBacktrace]
) -> void:
	if fault_of_the_template.search(code + rationale):
		return
	_mutex.lock()
	_messages.append("%s %s (%s:%d)" % [code, rationale, file, line])
	_mutex.unlock()


## Gives the messages since the last call.
func take() -> Array[String]:
	_mutex.lock()
	var taken := _messages
	_messages = []
	_mutex.unlock()
	return taken

@tool
extends EditorDebuggerPlugin
## Adds a Ferrokit tab to each session of the debugger, and carries its messages.

const Tab := preload("tab.gd")

var _tabs: Dictionary[int, Tab] = {}


func _has_capture(capture: String) -> bool:
	return capture == "ferrokit"


func _capture(message: String, data: Array, session_id: int) -> bool:
	if message == "ferrokit:report" and session_id in _tabs:
		_tabs[session_id].show_report(data[0], data[1])
	return message == "ferrokit:report"


func _setup_session(session_id: int) -> void:
	var session := get_session(session_id)
	var tab := Tab.new()
	tab.session = session
	session.started.connect(tab.restart)
	session.stopped.connect(tab.stop)
	session.add_session_tab(tab)
	_tabs[session_id] = tab


func remove_tabs() -> void:
	for session_id in _tabs:
		# While the editor closes, the debugger may have gone first.
		if is_instance_valid(_tabs[session_id]):
			get_session(session_id).remove_session_tab(_tabs[session_id])
			_tabs[session_id].queue_free()
	_tabs.clear()

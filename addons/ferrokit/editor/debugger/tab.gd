@tool
extends VBoxContainer
## The debugger's Ferrokit tab. The game only ever answers it, and it asks only while it is seen.

const Table := preload("table.gd")

const PAGES: Array[String] = ["Coroutines", "Pools", "Entities", "Online"]
const ENTITIES_PAGE := 2
const SECONDS_BETWEEN_REPORTS := 0.5
## A message may be dropped, or sent before the game listens.
const PATIENCE_MSEC := 2000
const NOT_RUNNING := "Run the project to see what it is doing."

var session: EditorDebuggerSession

var _pages := TabBar.new()
var _filter := LineEdit.new()
var _status := Label.new()
var _timer := Timer.new()
var _tables: Array[Table] = [
	Table.new({"Function": 3, "Owner": 4, "Waits For": 3, "State": 2, "Mode": 1, "Tag": 2}),
	Table.new({"Pool": 4, "Scene": 4, "Active": 1, "Idle": 1, "Misses": 1}),
	Table.new({"Entity": 3, "Position": 2, "Components": 6}),
	Table.new(
		{"Session": 5, "Tick": 2, "Ping": 1, "Rollbacks/s": 2, "Dropped": 2, "Last Desync": 10}
	),
]
var _details := Table.new({"Component": 4, "Value": 3})
var _next_request_msec := 0


func _init() -> void:
	name = "Ferrokit"
	var bar := HBoxContainer.new()
	for control: Control in [_pages, _status, _filter]:
		bar.add_child(control)
	for page in PAGES:
		_pages.add_tab(page)
	_pages.clip_tabs = false
	_status.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	_status.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	_status.text = NOT_RUNNING
	_filter.placeholder_text = "Filter"
	_filter.clear_button_enabled = true
	_filter.custom_minimum_size.x = 200.0 * EditorInterface.get_editor_scale()

	var split := HSplitContainer.new()
	var stack := VBoxContainer.new()
	for table in _tables:
		stack.add_child(table)
	stack.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	stack.size_flags_stretch_ratio = 1.4
	split.size_flags_vertical = Control.SIZE_EXPAND_FILL
	split.add_child(stack)
	split.add_child(_details)
	for child: Node in [bar, split, _timer]:
		add_child(child)

	_timer.wait_time = SECONDS_BETWEEN_REPORTS
	_timer.timeout.connect(_request_when_answered)
	_pages.tab_changed.connect(_show_page)
	_filter.text_changed.connect(_request.unbind(1))
	_tables[ENTITIES_PAGE].item_selected.connect(_request)
	visibility_changed.connect(_update_timer)
	_show_page(0)


func _ready() -> void:
	_filter.right_icon = get_theme_icon(&"Search", &"EditorIcons")


func restart() -> void:
	for table: Table in _tables + [_details]:
		table.show_rows([])
	_status.text = "Waiting for the game..."
	_update_timer()


func stop() -> void:
	_timer.stop()
	_status.text = "The game has stopped. This is its last report."


func show_report(page: String, report: Dictionary) -> void:
	_next_request_msec = 0
	if page == PAGES[_pages.current_tab]:
		_tables[_pages.current_tab].show_rows(report.rows)
		_details.show_rows(report.get("details", []))
		_status.text = report.summary


func _show_page(page: int) -> void:
	for index in _tables.size():
		_tables[index].visible = index == page
	_details.visible = _tables[ENTITIES_PAGE].visible
	_filter.text = ""
	_request()


func _is_watching() -> bool:
	return session != null and session.is_active() and is_visible_in_tree()


func _update_timer() -> void:
	if _is_watching():
		_timer.start()
		_request()
	else:
		_timer.stop()


func _request_when_answered() -> void:
	if Time.get_ticks_msec() >= _next_request_msec:
		_request()


func _request() -> void:
	if _is_watching():
		_next_request_msec = Time.get_ticks_msec() + PATIENCE_MSEC
		var page := PAGES[_pages.current_tab]
		session.send_message(
			"ferrokit:report", [page, _filter.text, _tables[ENTITIES_PAGE].selected_key()]
		)

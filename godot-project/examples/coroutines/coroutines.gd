extends Control
## A rocket launch written as one function, which the buttons pause, cancel and stop.

const FLIGHT_SECONDS := 2.5

var _launch: KitCoroutine

@onready var _rocket: Node2D = %Rocket
@onready var _flame: Node2D = %Flame
@onready var _beacon: Node2D = %Beacon
@onready var _fuel: ProgressBar = %Fuel
@onready var _oxygen: ProgressBar = %Oxygen
@onready var _status: Label = %Status
@onready var _count: Label = %Count
@onready var _pause: Button = %Pause


func _ready() -> void:
	Coroutines.every(self, 0.5, func() -> void: _beacon.visible = not _beacon.visible)
	_restart()


func _process(_delta: float) -> void:
	_count.text = "Coroutines running: %d" % Coroutines.count()


func _run_launch(co: KitCoroutine) -> void:
	_status.text = "Filling the tanks"
	await co.all([_fill.bind(_fuel, 2.0), _fill.bind(_oxygen, 3.0)])
	if not co.is_cancelled():
		await co.run(_count_down)
	if not co.is_cancelled():
		await co.run(_fly)

	if co.is_cancelled():
		_reset("Cancelled: the function tidied up")
	else:
		_status.text = "In orbit"


func _fill(co: KitCoroutine, tank: ProgressBar, seconds: float) -> void:
	# A wait gives false once the coroutine is cancelled, which ends this loop.
	while tank.ratio < 1.0 and await co.next_frame():
		tank.ratio += get_process_delta_time() / seconds


func _count_down(co: KitCoroutine) -> void:
	for number: int in [3, 2, 1]:
		_status.text = "Lift-off in %d" % number
		if not await co.seconds(1.0):
			return


func _fly(co: KitCoroutine) -> void:
	_status.text = "Lift-off"
	_flame.show()
	var progress := 0.0
	while progress < 1.0 and await co.next_frame():
		progress += get_process_delta_time() / FLIGHT_SECONDS
		_rocket.position.y = -1.2 * size.y * progress * progress
		_flame.scale.y = randf_range(0.8, 1.2)


func _reset(status: String) -> void:
	_status.text = status
	_fuel.ratio = 0.0
	_oxygen.ratio = 0.0
	_rocket.position = Vector2.ZERO
	_flame.hide()


func _restart() -> void:
	if _launch:
		_launch.cancel()
	_reset("")
	_pause.set_pressed_no_signal(false)
	_launch = Coroutines.start(self, _run_launch)


func _on_pause_toggled(paused: bool) -> void:
	if paused:
		_launch.pause()
	else:
		_launch.resume()


func _on_cancel_pressed() -> void:
	_launch.cancel()


func _on_stop_pressed() -> void:
	if _launch.is_running():
		_launch.stop()
		_status.text = "Stopped: the function never goes on"

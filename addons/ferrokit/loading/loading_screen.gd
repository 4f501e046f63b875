class_name KitLoadingScreen
extends KitCutScene
## The script of loading_screen.tscn: a fade, a smooth progress bar and a prompt.
##
## Make your own with Scene > New Inherited Scene. Its colours, fonts and bar come from its theme.

const Spinner := preload("spinner.gd")
## How many seconds the bar takes to reach the real progress.
const BAR_DURATION := 0.35
## The highest canvas layer that the inspector offers.
const TOP_LAYER := 128

## How long each fade takes: into the screen, out of it, and into the next scene.
@export_range(0.0, 2.0, 0.05, "or_greater", "suffix:s") var fade_duration := 0.3
## One of these is shown under the bar, chosen at random.
@export var tips := PackedStringArray()

var _bar_tween: Tween
var _fade_tween: Tween
var _prompt_tween: Tween
var _next_curtain: CanvasLayer


# Unlike _ready, this also runs when a script that extends this one has its own.
func _notification(what: int) -> void:
	if what == NOTIFICATION_READY and not loaded.is_connected(_on_screen_loaded):
		_set_up()


func _set_up() -> void:
	progress_changed.connect(_on_screen_progress_changed)
	loaded.connect(_on_screen_loaded)
	skippable.connect(_on_screen_skippable)
	failed.connect(_on_screen_failed)
	leaving.connect(_on_screen_leaving)
	(%Bar as Range).value_changed.connect(_on_bar_value_changed.unbind(1))
	_on_bar_value_changed()
	if not tips.is_empty():
		(%Tip as Label).text = tips[randi() % tips.size()]
	(%Prompt as Label).modulate.a = 0.0
	(%Curtain as ColorRect).show()
	_fade_curtain(0.0)


func _on_screen_progress_changed(ratio: float) -> void:
	if _bar_tween:
		_bar_tween.kill()
	_bar_tween = _new_tween().set_trans(Tween.TRANS_CUBIC).set_ease(Tween.EASE_OUT)
	_bar_tween.tween_property(%Bar, "ratio", ratio, BAR_DURATION)
	_show_failure("")


func _on_bar_value_changed() -> void:
	(%Percent as Label).text = "%d%%" % floori((%Bar as Range).ratio * 100.0)


func _on_screen_loaded() -> void:
	# The bar is seen to fill before anything else happens.
	hold()
	_new_tween().tween_callback(release).set_delay(BAR_DURATION)


func _on_screen_skippable() -> void:
	if not input_skip:
		return
	if _prompt_tween:
		_prompt_tween.kill()
	_prompt_tween = _new_tween().set_loops().set_trans(Tween.TRANS_SINE)
	_prompt_tween.tween_property(%Prompt, "modulate:a", 1.0, 0.6)
	_prompt_tween.tween_property(%Prompt, "modulate:a", 0.35, 0.9)


func _on_screen_failed(message: String) -> void:
	_show_failure(message)
	# A scene that loads can still fail to instantiate, behind the curtain.
	if is_instance_valid(_next_curtain):
		_next_curtain.queue_free()
		_fade_curtain(0.0)


func _on_screen_leaving() -> void:
	hold()
	_fade_curtain(1.0)
	_fade_tween.tween_callback(_on_faded_out)


func _on_faded_out() -> void:
	_keep_curtain_for_next_scene()
	release()


func _show_failure(message: String) -> void:
	(%Failure as Label).text = message
	(%Failure as Label).visible = not message.is_empty()
	(%Tip as Label).visible = message.is_empty()
	(%Spinner as Spinner).set_process(message.is_empty())


## This screen is gone by the time that the next scene draws, so a copy of the curtain outlives it.
func _keep_curtain_for_next_scene() -> void:
	var curtain: ColorRect = %Curtain.duplicate()
	var layer := CanvasLayer.new()
	_next_curtain = layer
	layer.layer = TOP_LAYER
	layer.process_mode = Node.PROCESS_MODE_ALWAYS
	layer.add_child(curtain)
	get_tree().root.add_child(layer)
	var tween := layer.create_tween().set_ignore_time_scale()
	tween.tween_property(curtain, "modulate:a", 0.0, fade_duration)
	tween.tween_callback(layer.queue_free)
	tween.pause()
	get_tree().scene_changed.connect(tween.play, CONNECT_ONE_SHOT)
	# Outside of the current scene, nothing else would remove this screen.
	if not get_tree().scene_changed.is_connected(queue_free):
		get_tree().scene_changed.connect(queue_free, CONNECT_ONE_SHOT)


func _fade_curtain(alpha: float) -> void:
	if _fade_tween:
		_fade_tween.kill()
	_fade_tween = _new_tween()
	_fade_tween.tween_property(%Curtain, "modulate:a", alpha, fade_duration)


func _new_tween() -> Tween:
	return create_tween().set_ignore_time_scale()

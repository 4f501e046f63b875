extends Control
## Leads to each example scene.

const WAY_BACK := preload("way_back.tscn")

var _chosen := ""


func _ready() -> void:
	var last: String = Scenes.arguments.get("example", "bowl")
	for card: ExampleCard in %Cards.get_children():
		if card.example == last:
			card.grab_focus()


func _exit_tree() -> void:
	if _chosen:
		# As a child of the root it outlives changes of scene, so no example needs to know of it.
		var way_back: WayBack = WAY_BACK.instantiate()
		way_back.example = _chosen
		get_tree().root.add_child.call_deferred(way_back)


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"ui_cancel"):
		_on_back_pressed()


func _on_card_chosen(example: String) -> void:
	Scenes.change_to("res://examples/%s/%s.tscn" % [example, example])
	_chosen = example


func _on_back_pressed() -> void:
	_chosen = ""
	Scenes.change_to(Screens.TITLE)

extends Node
## Opens the title screen. With `-- --scripted` on the command line, a script then plays the game.


func _ready() -> void:
	if "--scripted" in OS.get_cmdline_user_args():
		var run: GDScript = load("res://scripted/scripted_run.gd")
		get_tree().root.add_child.call_deferred(run.new())
	Scenes.change_to(Screens.TITLE)

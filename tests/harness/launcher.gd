extends Node
## The main scene, which starts the script or scene of the argument --start=PATH.
##
## A release template takes neither --script nor a scene on its command line.

const OPTION := "--start="


func _init():
	for argument in OS.get_cmdline_args():
		if argument.begins_with(OPTION):
			_start(Engine.get_main_loop(), argument.trim_prefix(OPTION))


func _start(tree: SceneTree, path: String):
	if path.ends_with(".tscn"):
		tree.change_scene_to_file.call_deferred(path)
	else:
		# The engine has not initialised the tree yet, so it will call the script's _initialize.
		tree.set_script(load(path))
		ready.connect(tree.unload_current_scene, CONNECT_DEFERRED)

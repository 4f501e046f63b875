@tool
extends EditorPlugin
## Runs a test file inside the editor.
##
## With --script the editor would have two scene trees, and queue_free would reach the wrong one.

const Session := preload("res://harness/session.gd")

var _session: Session


func _ready():
	_session = Session.new(get_tree())

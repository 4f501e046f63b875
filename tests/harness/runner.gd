extends SceneTree
## Runs the named methods of one test or benchmark file: runner.gd -- FILE METHOD...

const Session := preload("session.gd")

var _session: Session


func _initialize():
	_session = Session.new(self)

class_name StateHolder
extends KitComponent
## Variables that are declared with no class, so that they can hold anything.

@export var points := 10
@export_storage var exported

var plain
var list := []
var initial = StateNote.new()

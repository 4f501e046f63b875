extends Resource

static var built := 0

@export var title := ""
@export var count := 1
var parts: Array[int] = []
var any


func _init(new_title := ""):
	built += 1
	title = new_title

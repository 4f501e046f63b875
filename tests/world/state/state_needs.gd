class_name StateNeeds
extends KitData
## A column of each type.

enum Hunger { FED, VERY_HUNGRY = 4 }

@export var hunger := Hunger.FED
@export var thirst := 0.0
@export var tool: SceneItem

var steps := 1 << 60
var is_awake := false
var word := ""
var tag := &""
var heading := Vector2.ZERO
var cell := Vector2i.ZERO
var dream := Vector3.ZERO
var blush := Color.WHITE
var route := PackedVector2Array()
var rival: KitEntity

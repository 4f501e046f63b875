class_name SceneItem
extends Resource

@export var weight := 1

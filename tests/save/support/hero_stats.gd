extends Resource

@export var level := 1
@export var titles: Array[String] = []

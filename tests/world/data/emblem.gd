class_name TestEmblem
extends Resource

@export var motto := ""

extends Node2D

@export var partner: Node
@export var tint := 0
var health := 10
var bag := []
var target: Node
var restores := 0
var calls := []
var unique: Node


func _ready():
	unique = get_node_or_null("%Player")


func on_restored():
	restores += 1


func note(what := "noted"):
	calls.append(what)

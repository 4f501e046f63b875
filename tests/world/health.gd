extends KitComponent

@export var points := 10
@export var tags: Array[String] = []
@export var inventory := {}
@export var icon: Texture2D
@export_storage var friends: Array[KitEntity] = []

var note := ""
var dice := RandomNumberGenerator.new()

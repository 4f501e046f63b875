extends Resource
## The class of hero.tres and sword.tres, to which the fixtures of format 2 refer.

@export var title := ""
@export var level := 1
@export var health := 10:
	set(value):
		health = clampi(value, 0, max_health)
@export var max_health := 10
@export var weapon: Resource
@export var pouch: Array[Resource] = []
@export var any: Variant
var experience := 0
var wearer: Object
var dice := RandomNumberGenerator.new()

extends "world_case.gd"
## A world without gravity, and one component as columns and as objects.


class Unit:
	extends KitData
	@export var points := 5
	@export var speed := 1.0
	@export var team := &"red"
	var target: KitEntity


class UnitObject:
	extends KitComponent
	@export var points := 5
	@export var speed := 1.0
	@export var team := &"red"
	var target: KitEntity
	var anything


class Marked:
	extends KitData


func before_each():
	super()
	world.gravity = Vector2.ZERO


## An entity with each count of points, 10 px from the last.
func units(points: Array, type = Unit) -> Array[KitEntity]:
	var spawned: Array[KitEntity] = []
	for i in points.size():
		spawned.append(world.spawn([make(type, {points = points[i]})], Vector2(i * 10, 0)))
	return spawned

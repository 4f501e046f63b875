class_name Progress
extends KitComponent
## How far a game has come. As a component, it is saved and rewound with the rest of the world.

var campaign: Campaign
## Counts from 0.
var wave := 0
## How many of this wave's swarms have arrived.
var swarms := 0
var score := 0
var kills := 0
var random := RandomNumberGenerator.new()


func begin(chosen: Campaign) -> void:
	campaign = chosen
	random.seed = chosen.random_seed

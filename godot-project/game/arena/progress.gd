class_name Progress
extends KitComponent
## How far a game has come. As a component, it is saved and rewound with the rest of the world.

@export_storage var campaign: Campaign
## Counts from 0.
@export_storage var wave := 0
## How many of this wave's swarms have arrived.
@export_storage var swarms := 0
@export_storage var score := 0
@export_storage var kills := 0
## Only exported variables are kept, so this one stands in for the generator.
@export_storage var random_state: int:
	get:
		return random.state
	set(value):
		random.state = value

var random := RandomNumberGenerator.new()


func begin(chosen: Campaign) -> void:
	campaign = chosen
	random.seed = chosen.random_seed

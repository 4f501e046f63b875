class_name TimeSlow
extends KitData

@export var factor := 0.5

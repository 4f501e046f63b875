class_name TestPlate
extends TestArmour

@export var rivets := 12

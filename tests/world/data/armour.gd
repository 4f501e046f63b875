class_name TestArmour
extends KitData

enum Metal { IRON, STEEL = 10 }

const THICKEST := 9

static var forged := 0

@export var thickness := 3
@export_range(0.0, 1.0) var wear := 0.5
@export_group("Looks")
@export var metal := Metal.STEEL
@export var texture: Texture2D
@export var emblem: TestEmblem
var maker: KitEntity


static func of(new_thickness: int) -> TestArmour:
	var armour := TestArmour.new()
	armour.thickness = new_thickness
	return armour

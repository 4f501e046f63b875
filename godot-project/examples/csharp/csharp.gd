extends Node2D
## Gives the player its C# behaviour, if this Godot can run it.
##
## A C# game needs no such script: it adds Player.cs to the node's components in the inspector.

const NEEDS_CSHARP := (
	"This example needs the .NET build of Godot. "
	+ "There, choose Project > Tools > C# > Create C# solution, and build."
)

@onready var _player: KitEntity2D = $World/Player
@onready var _help: Label = $Hud/Help


func _ready() -> void:
	var has_csharp := ClassDB.class_exists(&"CSharpScript")
	var behaviour: Script = load("res://examples/csharp/Player.cs") if has_csharp else null
	# Until the project is built, a C# script extends nothing.
	if behaviour and behaviour.get_base_script():
		_player.entity.add_component(behaviour.call(&"new"))
	else:
		_help.text = NEEDS_CSHARP

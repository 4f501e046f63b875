class_name SceneStats
extends KitComponent
## An exported variable of each kind that a scene file spells in its own way.

enum Mood { CALM, VERY_ANGRY = 5, LEVEL2 }

@export var points := 10
@export var speed := 1.0
@export var title := ""
@export var tag := &""
@export var mood := Mood.CALM
@export var cell := Vector2i.ZERO
@export var tint := Color.WHITE
@export var route := PackedVector2Array()
@export var words := PackedStringArray()
@export var stops: Array[Vector2] = []
@export var icon: Texture2D
@export var loot: Array[SceneItem] = []
@export var prices: Dictionary[StringName, int] = {}
@export var marks: Dictionary[Vector2i, SceneItem] = {}
@export var notes := {}
@export_storage var anything = null
@export_storage var target: KitEntity
@export_storage var friends: Array[KitEntity] = []

var scratch := 0

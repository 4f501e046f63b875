class_name ExampleCard
extends Button
## One example of the gallery.

signal chosen(example: String)

## The name of its folder in res://examples.
@export var example := ""
## Left empty, it is the folder's name.
@export var heading := ""
@export_multiline var description := ""
@export var picture: Texture2D


func _ready() -> void:
	(%Heading as Label).text = heading if heading else example.capitalize()
	(%Description as Label).text = description
	(%Picture as TextureRect).texture = picture


func _pressed() -> void:
	chosen.emit(example)

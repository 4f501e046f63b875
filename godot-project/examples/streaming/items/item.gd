extends Resource
## A kind of thing that the hero can carry. A save holds its path.

@export var title := ""
@export var icon: Texture2D

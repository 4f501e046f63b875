class_name Screens
## The paths of the screens. They lead to each other, so they cannot preload each other.

const TITLE := "res://game/title/title.tscn"
const LOADING := "res://game/loading/loading.tscn"
const ARENA := "res://game/arena/arena.tscn"
const GALLERY := "res://gallery/gallery.tscn"

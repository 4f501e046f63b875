class_name StateWand
extends StateItem
## No component mentions this class, but only the one that it extends.

var spell := &"none"

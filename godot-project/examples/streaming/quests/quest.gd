extends Resource
## What a villager asks for. The journal knows how far the hero has come with it.

const Item := preload("../items/item.gd")

@export var title := ""
@export_multiline var offer := ""
@export_multiline var thanks := ""
## Without an item, the villager wants the lamb.
@export var wanted: Item
@export var count := 1
@export var reward: Item

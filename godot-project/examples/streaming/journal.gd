extends RefCounted
## The hero's inventory and quests. It is a registered class, so a save takes it as it is.

const Item := preload("items/item.gd")
const Quest := preload("quests/quest.gd")

var bag: Dictionary[Item, int] = {}
## Whether each quest that was taken is done.
var quests: Dictionary[Quest, bool] = {}


func count(item: Item) -> int:
	return bag.get(item, 0)


## A negative amount takes items away.
func add(item: Item, amount := 1) -> void:
	bag[item] = count(item) + amount
	if bag[item] <= 0:
		bag.erase(item)

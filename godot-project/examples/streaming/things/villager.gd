extends "usable.gd"
## Gives a quest. All of its state is in the journal, so it needs no KitPersist.

const Lamb := preload("lamb.gd")

const SIGHT := 200.0

@export var quest: Journal.Quest


func use(journal: Journal) -> String:
	if not journal.quests.get_or_add(quest, false) and _take_what_is_wanted(journal):
		journal.quests[quest] = true
		journal.add(quest.reward)
	return quest.thanks if journal.quests[quest] else quest.offer


func _take_what_is_wanted(journal: Journal) -> bool:
	if quest.wanted:
		var has_enough := journal.count(quest.wanted) >= quest.count
		journal.add(quest.wanted, -quest.count if has_enough else 0)
		return has_enough
	var lamb: Lamb = get_tree().get_first_node_in_group(&"lamb")
	if lamb == null or lamb.global_position.distance_to(global_position) > SIGHT:
		return false
	lamb.is_following = false
	return true

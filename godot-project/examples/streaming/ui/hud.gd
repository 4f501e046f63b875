extends Control
## The quests, the inventory and the last message.

const Journal := preload("../journal.gd")


func say(text: String) -> void:
	(%Message as Label).text = text


func show_journal(journal: Journal) -> void:
	var lines := PackedStringArray()
	for quest in journal.quests:
		var state := "done" if journal.quests[quest] else "open"
		if quest.wanted and not journal.quests[quest]:
			state = "%d of %d" % [journal.count(quest.wanted), quest.count]
		lines.append("%s: %s" % [quest.title, state])
	(%Quests as Label).text = "\n".join(lines) if lines else "None yet"

	var bag: ItemList = %Bag
	bag.clear()
	for item in journal.bag:
		bag.add_item("%s × %d" % [item.title, journal.count(item)], item.icon, false)
	if journal.bag.is_empty():
		bag.add_item("Empty", null, false)

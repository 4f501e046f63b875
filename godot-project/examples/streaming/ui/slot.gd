extends HBoxContainer
## One row of the save menu. Its name is that of its slot.

signal save_pressed
signal load_pressed


func _ready() -> void:
	(%Save as Button).pressed.connect(save_pressed.emit)
	(%Load as Button).pressed.connect(load_pressed.emit)


func show_info(info: KitSlotInfo) -> void:
	(%Thumbnail as TextureRect).texture = info.thumbnail_texture()
	(%Load as Button).disabled = not info.ok
	var details := "Empty" if info.error == ERR_FILE_NOT_FOUND else "Cannot be read"
	if info.ok:
		var offset: int = Time.get_time_zone_from_system().bias * 60
		var time := Time.get_datetime_string_from_unix_time(int(info.time) + offset, true)
		details = "%d of 2 quests\n%s" % [info.summary.quests, time]
	(%Details as Label).text = details

extends PanelContainer
## One row of the menu.

signal save_pressed
signal load_pressed
signal delete_pressed

@export var slot := ""


func _ready() -> void:
	(%Title as Label).text = slot.capitalize()
	(%Save as Button).pressed.connect(save_pressed.emit)
	(%Load as Button).pressed.connect(load_pressed.emit)
	(%Delete as Button).pressed.connect(delete_pressed.emit)


func show_info(info: KitSlotInfo) -> void:
	var is_empty := info.error == ERR_FILE_NOT_FOUND
	(%Thumbnail as TextureRect).texture = info.thumbnail_texture()
	(%Load as Button).disabled = not info.ok
	(%Delete as Button).disabled = is_empty
	var details := "Empty" if is_empty else "Cannot be read"
	if info.ok:
		var offset: int = Time.get_time_zone_from_system().bias * 60
		var time := Time.get_datetime_string_from_unix_time(int(info.time) + offset, true)
		details = (
			"%d flowers, %s\n%s" % [info.summary.flowers, String.humanize_size(info.size), time]
		)
	(%Details as Label).text = details

extends "studio.gd"
## Bars, and labels against what a TextParagraph draws.

const TEXTS := [
	"1234",
	"[b]AVA[/b] {0} %s",
	"Two lines,\nand a wide one",
	"مرحبا 12 שלום",
	"नमस्ते ที่นี่ e\u0301",
	"日本語 🙂 \U10FFFD",
]


class Health:
	extends KitData

	@export var points := 10
	@export var most := 40.0


class Mana:
	extends KitComponent

	var charge := 0.75


func test_bars_follow_data_and_scripts_over_y_sorted_nodes_in_one_draw_call() -> void:
	var world := new_world()
	world.y_sort_enabled = true
	var look := {size = Vector2(40, 8), fill_color = Color.GREEN, background_color = Color.RED}
	var of_health = make(
		KitProgressBar2D, look.merged({value_field = "points", max_field = "most"})
	)
	var of_mana = make(KitProgressBar2D, look.merged({value_field = "charge", max_value = 1.0}))
	var knight := world.spawn([Health.new(), of_health], Vector2(120, 50))
	var wizard := world.spawn([Mana.new(), of_mana], Vector2(120, 70))
	check(await draw_calls(world) == 1, "one draw call")
	var tree := {texture = plain(Color.BLUE, Vector2i(100, 500)), position = Vector2(120, 270)}
	world.add_child(make(Sprite2D, tree))
	for filled: Vector2i in [Vector2i(10, 30), Vector2i(25, 20)]:
		var picture := await picture_of(world)
		for row in 2:
			var end := Vector2i(100 + filled[row], 50 + 20 * row)
			check_color(picture, end + Vector2i.LEFT, Color.GREEN, "the fill")
			check_color(picture, end, Color.RED, "the rest")
		knight.get_component(Health).points = 25
		wizard.get_component(Mana).charge = 0.5


func test_labels_look_as_paragraphs_do() -> void:
	var default := ThemeDB.fallback_font
	var distant: FontFile = default.duplicate()
	distant.multichannel_signed_distance_field = true
	var borrowing: FontFile = make(FontFile, {allow_system_fallback = false})
	borrowing.fallbacks = [default]
	var bold := make(FontVariation, {base_font = default, variation_embolden = 0.8}) as Font
	var styles := [[null, 16, 0], [bold, 19, 4], [distant, 24, 2], [borrowing, 22, 0]]
	for index in styles.size():
		var world := new_world()
		var canvas := Node2D.new()
		new_viewport(canvas)
		for row in TEXTS.size():
			var label: KitLabel2D = make(KitLabel2D, {text = TEXTS[row], modulate = Color.ORANGE})
			label.font = styles[index][0]
			label.font_size = styles[index][1]
			label.outline_size = styles[index][2]
			label.outline_color = Color.GRAY
			var place := Vector2(128, 24 + 42 * row)
			world.spawn([label], place)
			canvas.draw.connect(func(): _draw_paragraph(canvas, label, place))
		check_alike(await picture_of(world), await picture_of(canvas), "font %d" % index)


func _draw_paragraph(canvas: Node2D, label: KitLabel2D, centre: Vector2) -> void:
	canvas.draw_set_transform(centre)
	var text := TextParagraph.new()
	text.add_string(
		label.text, label.font if label.font else ThemeDB.fallback_font, label.font_size
	)
	var lines := range(text.get_line_count())
	var height: float = lines.reduce(func(sum, it): return sum + text.get_line_size(it).y + 3, -3.0)
	for is_outline: bool in [true, false]:
		var top := -height / 2
		for line: int in lines:
			var corner := Vector2(-text.get_line_size(line).x / 2, top).floor()
			top += text.get_line_size(line).y + 3
			if not is_outline:
				text.draw_line(canvas.get_canvas_item(), corner, line, label.modulate)
			elif label.outline_size > 0:
				var color := label.modulate * label.outline_color
				text.draw_line_outline(
					canvas.get_canvas_item(), corner, line, label.outline_size, color
				)


func test_fading_numbers_take_one_draw_call_and_go() -> void:
	var world := new_world()
	for index in 200:
		var label = make(KitLabel2D, {text = str(index * 37), outline_size = 3})
		var motion = make(KitMotion2D, {lifetime = 0.5 + index / 400.0, fade_time = 1.0})
		world.spawn([label, motion], Vector2(index * 7 % 256, index))
	check(await draw_calls(world) == 1, "one draw call")
	world.step(1.1)
	check(not (await picture_of(world)).get_used_rect().has_area(), "all are gone")
	var block = make(KitLabel2D, {text = "I", font_size = 200})
	world.spawn([block, make(KitMotion2D, {lifetime = 1.0, fade_time = 1.0})], Vector2(128, 128))
	world.step(0.75)
	check(absf((await picture_of(world)).get_pixel(128, 128).a - 0.25) < 0.02, "a quarter is left")

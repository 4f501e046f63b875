@tool
extends "editor_case.gd"

const INTERNAL := ["KitWorldView", "KitOwnerWatcher", "KitPauseWatcher", "KitQueryCursor"]


func public_classes() -> Array:
	var names := Array(ClassDB.get_class_list()).filter(
		func(it): return it.begins_with("Kit") and it not in INTERNAL
	)
	check(names.size() > 40, "the classes are listed")
	return names


## The page as the editor shows it.
func page_of(type: String) -> String:
	var editor := EditorInterface.get_script_editor()
	editor.goto_help("class_name:" + type)
	var page: Node = find_in(editor, "EditorHelp").filter(func(it): return it.name == type)[0]
	var label: RichTextLabel = find_in(page, "RichTextLabel")[0]
	# Godot can crash when dozens of pages are laid out on threads at once.
	label.threaded = false
	return label.get_parsed_text()


## A headless editor does not read the help of scripts by itself.
func script_classes() -> Array:
	var names := []
	for it in ProjectSettings.get_global_class_list():
		if it.path.begins_with("res://addons/ferrokit/") and it.language == &"GDScript":
			EditorInterface.get_script_editor().update_docs_from_script(load(it.path))
			names.append(String(it["class"]))
	check("KitJsonSerializer" in names, "the script classes are listed")
	return names


func test_every_class_and_member_has_help_with_no_markup_left_over():
	var markup := RegEx.create_from_string(
		"`|(?<!Array)\\[(/|code|member |method |param |signal |Kit|br)|r#"
	)
	for type in script_classes() + public_classes():
		var lines := Array(page_of(type).split("\n", false))
		lines = lines.filter(func(it): return it.strip_edges())
		check(lines.size() > 2, type + " has a page")
		for index in lines.size():
			var where := "%s: %s" % [type, " / ".join(lines.slice(maxi(index - 3, 0), index + 1))]
			check("currently no description" not in lines[index], where)
			check(not markup.search(lines[index]), where)


## The editor lists a constant that has no description without a word.
func test_every_constant_has_help():
	for type in public_classes():
		var page := page_of(type)
		for constant in ClassDB.class_get_integer_constant_list(type, true):
			var described := RegEx.create_from_string(
				"%s.=.-?\\d+\\s*\\n\\W*[A-Z][a-z ]" % constant
			)
			check(described.search(page) != null, "%s.%s" % [type, constant])


func test_code_examples_keep_their_lines():
	check("Sounds.play(CLICK)\n" in page_of("KitSounds"))


func test_every_class_has_an_icon():
	var extension := ConfigFile.new()
	extension.load("res://addons/ferrokit/ferrokit.gdextension")
	for type in public_classes():
		var path: String = "res://addons/ferrokit/" + extension.get_value("icons", type, "none")
		check(ResourceLoader.exists(path, "Texture2D"), type + " has an icon")

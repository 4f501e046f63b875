@tool
extends "editor_case.gd"


func test_games_own_rust_components_get_a_menu_item_and_a_panel():
	check(items_of(add_menu()).get("CameraController", false))
	await choose(add_menu(), "Fuel")
	var row := row_of(entity.components[0], &"litres")
	check_eq(find_in(row, "EditorSpinSlider")[0].suffix.strip_edges(), "l")
	check(not items_of(add_menu()).Fuel)

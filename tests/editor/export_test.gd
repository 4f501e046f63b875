@tool
extends "editor_case.gd"
## The standard editor knows no C#, so two stand-ins do what the .NET editor's loader and export
## plugin do.

const ADDON_SCRIPT := "res://addons/ferrokit/csharp/Saves/Probe.cs"
const PROJECT_FILE := "res://Game.csproj"


class CSharpLoader:
	extends ResourceFormatLoader

	func _get_recognized_extensions():
		return ["cs"]

	func _handles_type(type):
		return type == &"Script"

	func _get_resource_type(path):
		return "CSharpScript" if path.ends_with(".cs") else ""


class CSharpExport:
	extends EditorExportPlugin

	var refused := []

	func _get_name():
		return "C#"

	func _export_file(path, type, _features):
		if type != "CSharpScript":
			return
		if FileAccess.file_exists(PROJECT_FILE):
			add_file(path, "\n".to_utf8_buffer(), false)
			skip()
		else:
			refused.append(path)


var loader := CSharpLoader.new()
var csharp := CSharpExport.new()
var host: EditorPlugin


func before_each():
	await super()
	host = EditorPlugin.new()
	host.add_export_plugin(csharp)
	ResourceLoader.add_resource_format_loader(loader)
	DirAccess.make_dir_recursive_absolute(ADDON_SCRIPT.get_base_dir())
	FileAccess.open(ADDON_SCRIPT, FileAccess.WRITE).store_string("class Probe;")
	var files := EditorInterface.get_resource_filesystem()
	files.scan()
	await until(func(): return files.get_file_type(ADDON_SCRIPT) == "CSharpScript")


func after_each():
	host.remove_export_plugin(csharp)
	host.free()
	ResourceLoader.remove_resource_format_loader(loader)


func test_game_without_csharp_exports_none_of_the_addons_csharp():
	var files := exported_files()
	check_eq(csharp.refused, [])
	check(not ADDON_SCRIPT in files)
	check(files.any(func(path): return "autoloads/saves" in path), "the rest of the addon is there")


func test_csharp_game_keeps_the_addons_scripts():
	FileAccess.open(PROJECT_FILE, FileAccess.WRITE).store_string("<Project/>")
	check(ADDON_SCRIPT in exported_files())
	DirAccess.remove_absolute(PROJECT_FILE)


func exported_files() -> Array:
	var platform := EditorExportPlatformLinuxBSD.new()
	var path := ProjectSettings.globalize_path("user://game.zip")
	check_eq(platform.export_zip(platform.create_preset(), false, path), OK)
	var zip := ZIPReader.new()
	zip.open(path)
	return Array(zip.get_files()).map(func(file): return "res://" + file)

extends "support/save_case.gd"
## The limits on settings that make the engine allocate.

const PATH := "res://save/support/curve.tres"


class Ramp:
	extends Curve


class Sky2D:
	extends GradientTexture2D


class Ball:
	extends SphereMesh


class Ground:
	extends HeightMapShape3D


class Title:
	extends LabelSettings


class Holder:
	extends Node
	var curve: Curve


func test_edited_count_of_a_resource_is_refused():
	var curve: Curve = load(PATH)
	for count in ["16385", "2000000000", "2e9", '"2000000000"', "-2294967296"]:
		_write('{"$Resource": "%s", "point_count": %s}' % [PATH, count])
		check_fails(saves.load("a"), ERR_INVALID_DATA, "limit of 16384")
		check_eq(curve.point_count, 0)
	_write('{"$Resource": "%s", "point_count": 3}' % PATH)
	check_eq(saves.load("a").data.point_count, 3)


func test_edited_size_of_a_registered_class_is_refused():
	saves.serializer = KitJsonSerializer.new()
	var sizes := {
		Ramp: "point_count",
		Sky2D: "width",
		Ball: "rings",
		Ground: "map_depth",
		Title: "stacked_shadow_count",
	}
	for type in sizes:
		var property: String = sizes[type]
		saves.register_class(type, property.to_pascal_case())
		var resource: Resource = type.new()
		resource.set(property, 7)
		check_ok(saves.save(property, resource))
		check_eq(saves.load(property).data.get(property), 7)
		var number := RegEx.create_from_string('("%s": ?)7' % property)
		var text := number.sub(read_slot(property).get_string_from_utf8(), "${1}2000000000")
		write_slot(text.to_utf8_buffer())
		check_fails(saves.load("a"), ERR_INVALID_DATA, "the %s of" % property)


func test_size_that_could_not_be_loaded_is_not_saved():
	saves.register_class(Title, "Title")
	var title := Title.new()
	title.stacked_shadow_count = 1025
	check_fails(saves.save("a", title), ERR_INVALID_DATA, "limit of 1024")


func test_edited_count_in_a_capture_is_passed_over():
	var holder := Holder.new()
	var persist := KitPersist.new()
	persist.properties = ["curve"]
	holder.add_child(persist)
	holder.curve = load(PATH)
	add_child(holder)
	var capture := Saves.capture(holder)
	capture.resources[PATH] = {"point_count": 2000000000}
	check_eq(Array(Saves.restore(holder, capture).data), [PATH])
	check_eq(holder.curve.point_count, 0)
	holder.free()


func _write(data: String):
	write_slot(('{"ferrokit": {"format": 2, "version": 1}, "data": %s}' % data).to_utf8_buffer())

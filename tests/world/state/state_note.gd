class_name StateNote
extends RefCounted

var text := ""
var next

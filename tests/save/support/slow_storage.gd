extends KitSaveStorage
## A folder as a storage that writes each file in two halves, with a pause between them.

var folder: String


func _init(path := ""):
	folder = path
	DirAccess.make_dir_recursive_absolute(folder)


func _read(name: String) -> Variant:
	return FileAccess.get_file_as_bytes(folder.path_join(name))


func _write(name: String, bytes: PackedByteArray) -> bool:
	var file := FileAccess.open(folder.path_join(name), FileAccess.WRITE)
	file.store_buffer(bytes.slice(0, bytes.size() >> 1))
	file.flush()
	OS.delay_msec(2)
	return file.store_buffer(bytes.slice(bytes.size() >> 1))


func _delete(name: String) -> bool:
	return DirAccess.remove_absolute(folder.path_join(name)) == OK


func _list() -> Variant:
	return DirAccess.get_files_at(folder)

extends KitSaveStorage
## A cloud that keeps its files in memory, and can be made to fail, to wait or to halve them.

var files := {}
var is_offline := false
var halves_reads := false
var halves_writes := false
## While it is locked, every call waits.
var gate := Mutex.new()
var threads := {}


func _read(name: String) -> Variant:
	if not _is_reached():
		return null
	var bytes: PackedByteArray = files[name]
	return bytes.slice(0, bytes.size() >> int(halves_reads))


func _write(name: String, bytes: PackedByteArray) -> bool:
	if not _is_reached():
		return false
	files[name] = bytes.slice(0, bytes.size() >> int(halves_writes))
	return true


func _delete(name: String) -> bool:
	return _is_reached() and files.erase(name)


func _list() -> Variant:
	return files.keys() if _is_reached() else null


func _is_reached() -> bool:
	gate.lock()
	gate.unlock()
	threads[OS.get_thread_caller_id()] = true
	return not is_offline

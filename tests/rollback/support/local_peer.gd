extends MultiplayerPeerExtension
## A connection within one process, whose packets arrive at the next poll. So a test is repeatable.

var id: int
## All peers of the network by their ids, as weak references.
var network: Dictionary
## While it is set, the packets that come wait for their turn.
var is_held := false

var _inbox := []
var _target := 0
var _status := CONNECTION_CONNECTED


func _init(own_id := 1, all := {}):
	id = own_id
	network = all
	network[id] = weakref(self)


func deliver(from: int, bytes: PackedByteArray):
	_inbox.append([from, bytes])


func _put_packet_script(bytes: PackedByteArray) -> Error:
	var other = network[_target].get_ref() if _target in network else null
	if other:
		other.deliver(id, bytes)
	return OK


func _get_packet_script() -> PackedByteArray:
	return _inbox.pop_front()[1]


func _get_packet_peer() -> int:
	return _inbox[0][0]


func _get_available_packet_count() -> int:
	return 0 if is_held else _inbox.size()


func _close():
	_status = CONNECTION_DISCONNECTED
	network.erase(id)
	for other in network.values():
		if other.get_ref():
			other.get_ref().peer_disconnected.emit(id)


func _poll():
	pass


func _set_target_peer(peer: int):
	_target = peer


func _set_transfer_mode(_mode: TransferMode):
	pass


func _get_unique_id() -> int:
	return id


func _get_connection_status() -> ConnectionStatus:
	return _status

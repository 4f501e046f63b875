extends Control
## Both peers of an online game, side by side. Each half of the window has a world of its own, and
## learns of the other player only through ENet.

@onready var _rollbacks: Array[KitRollback] = [$Host/World/Rollback, $Guest/World/Rollback]


func _ready() -> void:
	var server := ENetMultiplayerPeer.new()
	server.set_bind_ip("127.0.0.1")
	server.create_server(0)
	var client := ENetMultiplayerPeer.new()
	client.create_client("127.0.0.1", server.host.get_local_port())
	# With one peer in each process, `multiplayer.multiplayer_peer = peer` does as well.
	_rollbacks[0].peer = server
	_rollbacks[1].peer = client
	for rollback: KitRollback in _rollbacks:
		rollback.start()
	_on_slider_changed()


func _on_slider_changed() -> void:
	var delay: float = ($Delay as HSlider).value
	var loss: float = ($Loss as HSlider).value
	($Delay/Label as Label).text = "Delay each way: %d ms" % delay
	($Loss/Label as Label).text = "Lost packets: %d%%" % loss
	for rollback: KitRollback in _rollbacks:
		rollback.simulated_delay = delay / 1000.0
		rollback.simulated_loss = loss / 100.0

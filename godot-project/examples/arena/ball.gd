extends KitBehaviour
## Lasts for a while. An entity's timer goes back with a rollback, which a node's would not.


func _on_create() -> void:
	entity.after(1.5, expire)


func expire() -> void:
	entity.despawn()

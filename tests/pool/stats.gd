extends RefCounted
## An object that a pooled node makes for itself, or shares with the others.

signal changed_by(amount: int)

var health := 100
var wounds: Array[int] = []


func hurt(amount: int):
	health -= amount
	wounds.append(amount)
	changed_by.emit(amount)

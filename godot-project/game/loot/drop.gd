class_name Drop
extends Resource
## One row of a drop table.

@export var prefab: KitPrefab
## Its share of the table's drops, against the other rows' weights.
@export_range(0.0, 100.0, 0.1, "or_greater") var weight := 1.0

class_name Tally
extends KitData
## On a mite for a moment after a hit, so that a whole volley adds up to one number.

var number: KitEntity
var damage := 0

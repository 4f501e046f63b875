@tool
## A point of a component that can be dragged.

enum Kind { RESIZE, MOVE, ADD_POINT }

var component: Resource
var kind := Kind.RESIZE
## Turns the space of [member point] and [member drag] into the entity's.
var frame := Transform2D.IDENTITY
var point := Vector2.ZERO
## Takes the point that it is dragged to and whether Alt is held. Gives the new values, by property.
var drag: Callable
## The new values after a right click, if that removes it.
var removal := {}
## How far from its point it is shown, in pixels of the screen.
var shift := Vector2.ZERO

extends KitComponent
## A component whose path is as long as that of snare.gd.

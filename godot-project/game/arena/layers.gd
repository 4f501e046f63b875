class_name Layers
## The collision layers that code asks for. The Project Settings name them all.

const WALLS := 1 << 0
## Wasps have a layer of their own, so they pass over the crowd instead of queueing in it.
const MITES := 1 << 1 | 1 << 7
const PROPS := 1 << 4
const PICKUPS := 1 << 5
const LAVA := 1 << 6

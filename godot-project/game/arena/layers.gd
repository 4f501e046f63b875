class_name Layers
## The collision layers that code asks for. The Project Settings name them all.

const WALLS := 1 << 0
const MITES := 1 << 1
const PROPS := 1 << 4
const PICKUPS := 1 << 5
const LAVA := 1 << 6

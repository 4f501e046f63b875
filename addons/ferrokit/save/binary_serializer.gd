@tool
class_name KitBinarySerializer
extends KitSaveSerializer
## Saves as MessagePack with a checksum, the smallest and fastest format.

const _BUILT_IN := "binary"

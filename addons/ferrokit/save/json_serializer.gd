@tool
class_name KitJsonSerializer
extends KitSaveSerializer
## Saves as JSON, which is the default.
##
## Without encryption and compression, the file is plain text that a person can edit.

const _BUILT_IN := "json"

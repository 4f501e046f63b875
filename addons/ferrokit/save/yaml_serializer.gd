@tool
class_name KitYamlSerializer
extends KitSaveSerializer
## Saves as YAML, the easiest format to read and the slowest.
##
## Without encryption and compression, the file is plain text that a person can edit.

const _BUILT_IN := "yaml"

@tool
class_name KitNegationEncryption
extends KitSaveEncryption
## Flips every bit of a save.
##
## This hides a save from a text editor, and from nothing else: it has no key.

const _BUILT_IN := "negation"

@tool
class_name KitPasswordEncryption
extends KitSaveEncryption
## Encrypts saves with XChaCha20-Poly1305, under a key that Argon2id derives from a password.
##
## The key is derived on first use and then kept, so keep this resource too. A password that ships
## inside a game stops casual editing, but a determined player can find it there.

const _BUILT_IN := "password"

## Must not be empty. A save made with another password fails to load with
## [constant ERR_UNAUTHORIZED].
@export_custom(PROPERTY_HINT_PASSWORD, "") var password := ""

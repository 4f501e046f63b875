extends KitSaves
## The Saves autoload: the default save slots, and the named ones.

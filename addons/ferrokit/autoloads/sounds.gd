extends KitSounds

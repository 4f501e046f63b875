extends KitSounds
## The Sounds autoload: sounds and music that outlive a scene.

extends KitScenes
## The Scenes autoload: threaded loading and scene changes.

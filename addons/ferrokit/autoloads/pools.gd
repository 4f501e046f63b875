extends KitPools
## The Pools autoload: reuse of scene instances.

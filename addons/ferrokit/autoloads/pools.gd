extends KitPools

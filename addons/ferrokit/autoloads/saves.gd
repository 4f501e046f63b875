extends KitSaves

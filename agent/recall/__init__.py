"""What a character knows of a turn: passages of its lore, and its memories of the player."""

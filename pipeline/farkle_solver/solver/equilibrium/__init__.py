"""The method for three or more: every player's chance, a cube of scores at a time."""

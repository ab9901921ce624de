"""What any solve knows of turns: their dice, their rows, ways to play and the last round."""

"""What any solve needs to know of turns: their dice, their rows, ways to play and the last round."""

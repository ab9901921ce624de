"""Ways to play, and exact or simulated matches between them."""

"""The method for three or more: one pass from the goal down, with policy iteration on each ring."""

"""The policies that `Policy.of` makes."""

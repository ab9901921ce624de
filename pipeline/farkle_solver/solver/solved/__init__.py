"""The solved game that every command reads, whatever solved it."""

"""Rules, scoring, and reading what people type."""

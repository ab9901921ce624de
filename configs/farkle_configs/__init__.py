"""Rule presets and example cluster files."""

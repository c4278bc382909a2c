"""Word processor files and slides, read with anydoc."""

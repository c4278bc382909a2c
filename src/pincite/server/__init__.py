"""Assembly of the HTTP app and its background work."""

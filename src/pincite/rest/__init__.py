"""The REST API, a module per resource."""

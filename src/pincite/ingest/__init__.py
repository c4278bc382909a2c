"""From files to searchable documents."""

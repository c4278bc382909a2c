"""Files to Markdown, a module per format family."""

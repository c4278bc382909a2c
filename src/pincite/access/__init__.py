"""Organizations, their credentials, and what each caller may see."""

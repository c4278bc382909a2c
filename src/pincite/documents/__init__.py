"""Corpora, documents and their revisions."""

"""Upkeep of the stored data."""

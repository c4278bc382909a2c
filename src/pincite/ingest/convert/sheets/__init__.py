"""Spreadsheets and delimited text, read a row at a time."""

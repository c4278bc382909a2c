"""Reading text from pictures. Only `ink` is light enough to import before it is needed."""

"""What a PDF's page holds as text and lines, read through PDFium."""

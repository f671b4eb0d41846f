"""A PDF: `reader.py` reads a file, and `page.py` holds the text of each page against what the page shows."""

"""PDFs, scans and photographs. Only `image` needs Pillow, so no module is imported here."""

"""PDFs, scans and photographs."""

"""Excel workbooks, as tables and as text."""

"""The rejects file: out to a person with a spreadsheet, and back through the same validation and writer."""

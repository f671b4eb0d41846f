"""The rejects file: writing it for a spreadsheet, and reading the decisions that come back in it."""

"""Review by a person: choosing what to show, and storing what was decided. A spreadsheet is one way to do both."""

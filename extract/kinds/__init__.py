"""`[kinds]`: dividing each record into documents, and giving each to the table of its kind."""

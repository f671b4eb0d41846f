"""Files that are one record each."""

"""`[match.FIELD]`: tying a value to an entry of the user's master table."""

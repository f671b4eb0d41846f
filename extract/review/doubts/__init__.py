"""Finding the stored rows that are most likely to be wrong, with no request."""

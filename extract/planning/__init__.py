"""What to ask next about a record, and what its answers add up to. Nothing here does I/O or runs user code."""

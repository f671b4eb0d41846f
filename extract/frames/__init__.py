"""`extract.apply`: a run whose records come from a frame, and whose rows and rejects go back as frames."""

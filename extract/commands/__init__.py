"""One module or package for each command but `run`, with its work and what it prints."""

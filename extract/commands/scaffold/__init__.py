"""The files that `extract schema new` writes."""

"""`extract learn`: a small model from a pipeline's own rows, with a measure of how far it can be trusted."""

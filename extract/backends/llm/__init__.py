"""One record's conversation with a model. Nothing here does I/O."""

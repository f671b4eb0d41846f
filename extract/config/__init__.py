"""What a user sets: the pipeline file, database URLs and secrets."""

"""Files, URLs, SQL and frames, as a stream of records."""

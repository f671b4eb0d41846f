"""`extract export`: stored rows as CSV, JSON Lines or Parquet, a batch at a time."""

"""`extract export`: stored rows as CSV, JSON Lines or Parquet, and checked ones as gold labels."""

"""`extract try` and `extract eval`: a sample of records, and scores against gold labels."""

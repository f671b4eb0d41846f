"""`extract try` and `eval`: a sample of records, and scores against gold labels."""

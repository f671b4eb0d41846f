"""`extract try`, `eval` and `export --gold`: a sample of records, scores against gold labels, and new labels."""

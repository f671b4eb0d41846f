"""`extract report`: one self-contained HTML page."""

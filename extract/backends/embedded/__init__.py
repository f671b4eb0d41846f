"""The embedded model: run in this process, and held to the schema by a grammar."""

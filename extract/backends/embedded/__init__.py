"""The embedded model: mistralrs in this process, held to the schema by a grammar."""

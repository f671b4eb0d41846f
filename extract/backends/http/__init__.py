"""Talking to an endpoint: its address and key, the three protocols, and what its errors mean."""

"""Providers' batch APIs, behind one interface."""

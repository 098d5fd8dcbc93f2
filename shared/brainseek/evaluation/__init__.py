"""Measures and reports of how well a method retrieves."""

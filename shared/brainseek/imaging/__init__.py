"""Volumes, spaces, file formats and pictures."""

"""Keeping an installation sound for years: its health, backups, checks and cleanup."""

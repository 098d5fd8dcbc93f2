"""Find similar registered fly brains. `from brainseek.client import Client` talks to a running server."""

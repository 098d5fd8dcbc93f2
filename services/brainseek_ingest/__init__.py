"""The ingest service: finds originals, and reads each once."""

"""Searching a collection from memory. The query service and queued jobs both do it through here."""

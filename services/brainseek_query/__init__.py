"""The query service: the HTTP API and the web app."""

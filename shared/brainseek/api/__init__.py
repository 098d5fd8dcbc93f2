"""What the HTTP API takes and gives. The query service and the Python client share these types."""

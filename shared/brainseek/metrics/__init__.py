"""What the services tell Prometheus. No label holds an image's id or metadata."""

"""The SQL catalog: with object storage, the truth about every collection."""

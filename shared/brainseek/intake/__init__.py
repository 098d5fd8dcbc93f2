"""How an original becomes a file in the catalog, and a file becomes images."""

"""BrainSeek: similarity search in registered fly brains."""

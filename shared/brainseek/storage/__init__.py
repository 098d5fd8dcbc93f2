"""Object stores, what BrainSeek keeps in them, and the matrix cache."""

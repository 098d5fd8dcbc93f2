"""Questions about a whole collection, on arrays alone: split-GAL4 crosses, staining by neuropil, clusters of lines."""

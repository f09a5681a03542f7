"""The fast engine: one convex body on a plane, many tosses at once in vector lanes."""

"""Network-based stratification, the generator, and Catalysis Clustering."""

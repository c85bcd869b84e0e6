"""Gene signatures, the selectors that rank their genes, and the stability of both."""

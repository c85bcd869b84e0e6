"""Held-out validation, controls, covariates and subtype markers."""

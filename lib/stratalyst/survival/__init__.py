"""Kaplan-Meier curves, the survival curve measure, log-rank and concordance."""

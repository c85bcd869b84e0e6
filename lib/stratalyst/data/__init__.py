"""Readers, matching, the named cohorts and the simulators."""

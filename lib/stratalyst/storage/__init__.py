"""Models, cohorts, estimators and tables as plain files. Nothing stored is a pickle."""

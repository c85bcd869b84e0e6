# Simulated: 20 of 1,000 genes differ between two classes.
data: {cohort: demo_expression}
selection:
  n_subsamples: 100
  sensitivity_subsamples: 15

# Simulated expression: three subtypes that differ in survival.
data: {cohort: demo_subtypes}
nbs: {n_clusters: 3}
wgan: {n_steps: 300, n_samples: 200}

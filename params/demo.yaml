# Simulated mutations with three planted subtypes. Small and briefly trained, so that it runs in under a minute.
data: {cohort: demo}
wgan: {n_steps: 300, n_samples: 400}
nbs: {n_clusters: 3, n_rounds: 100}
validation: {n_permutations: 99}

data: {cohort: scanb, analysis: subtypes}
nbs: {n_clusters: 4}

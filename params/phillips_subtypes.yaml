data: {cohort: phillips, analysis: subtypes}
independent: {cohort: freije}
nbs: {n_clusters: 3}

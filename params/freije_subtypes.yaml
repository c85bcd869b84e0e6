data: {cohort: freije, analysis: subtypes}
independent: {cohort: phillips}
nbs: {n_clusters: 3}

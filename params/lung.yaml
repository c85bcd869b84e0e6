# TCGA lung adenocarcinoma, a later release than that of Andreeva et al. 2020, with that paper's screening.
data: {cohort: lung}
nbs: {n_clusters: 6}
catalysis: {metric: scm}

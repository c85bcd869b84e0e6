# TCGA lower-grade glioma. A positive control, since IDH1 is strongly prognostic.
data: {cohort: glioma}
nbs: {n_clusters: 3}

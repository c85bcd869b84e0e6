# TCGA's exomes of lung adenocarcinoma, tested on MSK-MET's gene panels.
data: {cohort: lung, network: cancer_subnetwork}
independent: {cohort: msk_met, keep: {tumor_type: [LUAD]}}

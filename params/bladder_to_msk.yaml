# TCGA's exomes of bladder carcinoma, tested on MSK-MET's gene panels.
data: {cohort: bladder}
independent: {cohort: msk_met, keep: {tumor_type: [BLCA]}}

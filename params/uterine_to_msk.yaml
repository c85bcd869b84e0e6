# TCGA's exomes of endometrial carcinoma, tested on MSK-MET's gene panels.
data: {cohort: uterine}
independent: {cohort: msk_met, keep: {tumor_type: [UCEC]}}

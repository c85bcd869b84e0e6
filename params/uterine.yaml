# TCGA endometrial carcinoma.
data: {cohort: uterine}

# TCGA head and neck squamous cell carcinoma.
data: {cohort: head_neck}

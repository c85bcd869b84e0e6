# TCGA urothelial bladder carcinoma.
data: {cohort: bladder}

# MSK-MET's lung adenocarcinomas, on the genes that its three panels share. Other codes include CRC, BRCA and PRAD.
data: {cohort: msk_met, keep: {tumor_type: [LUAD]}}
nbs: {n_clusters: 3}
